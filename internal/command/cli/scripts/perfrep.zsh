#compdef perfrep
# Completion of perfrep for zsh. perfrep itself says what may follow.

_perfrep() {
  local -a answer offers
  answer=("${(@f)$(${(Q)words[1]/#\~\//$HOME/} completion query "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  [[ -z $answer[2] ]] || compset -p ${#answer[2]}

  case $answer[1] in
  files) _files ;;
  folders) _files -/ ;;
  programs) _alternative 'commands:program:_command_names -e' 'files:file:_files' ;;
  processes) _pids ;;
  words)
    offers=(${${answer[3,-1]%$'\t'}/$'\t'/:})
    _describe argument offers
    ;;
  esac
}

if [[ $funcstack[1] == _perfrep ]]; then # loaded from $fpath, to complete a word now
  _perfrep "$@"
else
  compdef _perfrep perfrep
fi
