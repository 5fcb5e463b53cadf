package synth

import "github.com/perfrep/perfrep/perfdata"

type cgroup struct {
	id   uint64
	path string
}

// Cgroups is n samples of three processes that start in the root cgroup. Two
// more cgroups are made on the way, and the processes keep moving among them.
func Cgroups(r *Recorder, n int) {
	const functions, samplesPerMove = 100, 20
	r.cgroups = true
	groups := []cgroup{r.newCgroup(1, "/")}
	first, all := r.launch(functions)
	first.cgroup = groups[0]
	processes := []process{first, r.fork(first, first.pid+1), r.fork(first, first.pid+2)}
	for i := range n {
		switch i {
		case n / 4:
			groups = append(groups, r.newCgroup(1<<32|7, "/system.slice/db.service"))
		case n / 2:
			groups = append(groups, r.newCgroup(7, "/user.slice"))
		}
		if i%samplesPerMove == 0 {
			processes[r.random.IntN(len(processes))].cgroup = pick(r, groups)
		}
		r.sample(pick(r, processes), pick(r, all))
	}
}

func (r *Recorder) newCgroup(id uint64, path string) cgroup {
	r.write(&perfdata.Cgroup{Moment: r.now(), ID: id, Path: path})
	return cgroup{id, path}
}
