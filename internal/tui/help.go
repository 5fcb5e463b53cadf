package tui

// helpLines fits 80 columns. docs/browser.md has the same keys.
var helpLines = []string{`Rows
  Enter +     Unfold or fold the callees or callers; also Right and Left
  e  E  C     Unfold all of this row; unfold every row; fold every row
  i           Invert: callers in place of callees, and back
  c           Count callers too (Children), or only where samples fell
  a  f        Annotate this function; show the flame graph
  /           Show only the symbols that hold a text
  d  t  T     Zoom to this file; to the row's busiest thread; or command
  k  K        Zoom to the kernel. Once you have used j, k moves up instead
  Esc         End the search, or the latest zoom
  F           Take shares of what is shown, or of all samples
Everywhere
  Up Down     Move; also j k, PgUp PgDn, Ctrl-U Ctrl-D, Home End, g G
  <  >        Scroll long lines sideways
  Tab         Show the next event; Shift-Tab the one before
  w           Show the warnings, which are also printed at the end
  q  Ctrl-C   Go back, and from the first view quit; quit at once
  Mouse       A click selects, a second is Enter, the right button is Esc

Flame graph
  Arrows      Move between the boxes; also h j k l
  Enter  Esc  Give this box the whole width; zoom out
  /  n  N     Mark the functions that hold a text; go to the next; previous
  i a d K c   As in the rows

Annotation
  H           Go to the hottest instruction
  Tab         Go to the next hottest; Shift-Tab goes back
  Enter       Follow this call or jump; Esc returns
  s           Show source among the instructions, or hide it
  S           Show the source alone, or the instructions
  n  N  /     Go to the next match of a search; the previous; search
  p  #        Show shares of the function or of all; show numbers of samples
  v           Show the next event`}
