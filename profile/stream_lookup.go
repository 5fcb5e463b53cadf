package profile

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// Frame returns a frame of a sample that the stream has given. It never changes.
// After [Stream.Close], one that was never asked for is empty.
func (s *Stream) Frame(id FrameID) *Frame {
	if frame := s.named.at(id); frame != nil {
		return frame
	}
	if errors.Is(s.err, errClosed) {
		return new(Frame)
	}
	key := s.pl.frames.key(id)
	frame, err := mmap.Guarded(func() (Frame, error) { return s.pl.files.at(key.place).frame(key, s.pl.opts), nil })
	s.named.set(id, &frame)
	s.err = cmp.Or(s.err, err)
	return &frame
}

// Locate resolves another address of the sample just given, such as a branch's.
// Its frame is never an inlined one.
func (s *Stream) Locate(address perfdata.Address) (at Location) {
	s.inSamplesThread(func(task *task) {
		mode := s.locator.modeOr(perfdata.ModeUser, task, address)
		at = Location{address, s.locator.mappingOf(task, mode, address).fileOffset(address), FrameID(s.locator.runAt(task, mode, address, leafOnly))}
	})
	return at
}

// Labels returns the values that [Options.Labels] give the sample just given.
func (s *Stream) Labels() (values []LabelValue) {
	s.inSamplesThread(func(task *task) {
		for i := range s.pl.opts.Labels {
			label := &s.pl.opts.Labels[i]
			switch node := s.locator.labelOf(label, s.sample.Sample, task, s.job.running); {
			case label.Code != nil:
				values = append(values, label.Code(frameAt(place{dso.Offset(node.value), node.region}, s.locator.byID, s.pl.opts)))
			case label.Text != nil:
				values = append(values, LabelValue{Text: label.Text(node.value, s.pl.timeline)})
			default:
				values = append(values, LabelValue{Number: node.value})
			}
		}
	})
	return values
}

// inSamplesThread calls resolve with the view that the sample just given had.
func (s *Stream) inSamplesThread(resolve func(*task)) {
	if s.locator == nil {
		s.locator = newStackResolver(s.pl.newResolver(), s.pl.frames)
	}
	s.err = cmp.Or(s.err, mmap.Guard(func() error {
		task := s.locator.taskFor(s.sample.Sample)
		if !task.holds(s.sample.Sample, s.job) {
			s.locator.refresh(task, s.sample.Sample, s.job)
		}
		resolve(task)
		return nil
	}))
}

// Comm returns a thread's name just after the record that the function of [Stream.OnRecord] is visiting.
func (s *Stream) Comm(pid, tid int32) string {
	if view := s.pl.timeline.At(pid, tid, s.now, s.pl.scanner.version); view.Named {
		return view.Comm
	}
	return unnamedThread(tid)
}

func unnamedThread(tid int32) string { return ":" + strconv.Itoa(int(tid)) }

// BuildID returns the ID that the recording gives a file, or else that of the file
// which was found for it. It is empty for nil.
func (s *Stream) BuildID(file *dso.File) perfdata.BuildID {
	if file == nil {
		return ""
	}
	finder := s.pl.files.loader.Finder()
	if id := finder.RecordedID(file); id != "" || file.Kind != dso.Binary {
		return id
	}
	found, _ := finder.Find(file) // Close tells why it is missing
	return found.BuildID
}
