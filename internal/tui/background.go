package tui

import (
	"fmt"
	"runtime/debug"
)

// inBackground runs a job on another goroutine, and what that returns on the browser's.
// A panic moves there too, so that the terminal is restored.
func (b *Browser) inBackground(job func() (finish func())) {
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				stack := debug.Stack()
				b.finished <- func() { panic(fmt.Sprintf("%v\n\n%s", cause, stack)) }
			}
		}()
		b.finished <- job()
	}()
}

// A wait is a job that the user waits for, and the keys that were typed meanwhile.
type wait struct{ keys []string }

// await is inBackground for a job that the next keys depend on. The user may give up on it.
func (b *Browser) await(job func() (finish func())) {
	w := new(wait)
	b.waiting = w
	b.inBackground(func() func() {
		finish := job()
		return func() {
			if b.waiting != w {
				return
			}
			b.waiting = nil
			finish()
			for _, key := range w.keys {
				b.press(key)
			}
		}
	})
}

// prepare starts the work that the first screen can do without.
func (b *Browser) prepare() {
	if b.options.AnnotateFirst {
		b.press("a")
	}
	b.inBackground(func() func() {
		if b.options.Stacks {
			b.sums.PrepareGraphs()
		}
		if b.options.Annotator != nil {
			b.allSamples()
		}
		return func() {}
	})
	if b.options.Warnings != nil {
		b.inBackground(func() func() {
			warnings := b.options.Warnings()
			return func() { b.warnings = warnings }
		})
	}
}
