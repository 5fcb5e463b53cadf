package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// An action is the part of action.yml that the tests act on.
type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			Name, ID, Shell, Run string
			Env                  map[string]string
		}
	}
}

func readAction(t *testing.T) (a action) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "action.yml"))
	if err == nil {
		err = yaml.Unmarshal(text, &a)
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestActionScriptsPassShellcheck(t *testing.T) {
	for _, step := range readAction(t).Runs.Steps {
		if step.Run == "" {
			continue
		}
		if step.Shell != "bash" || strings.Contains(step.Run, "${{") {
			t.Errorf("%s: a script must be for bash, and take its inputs from env", step.Name)
		}
		check := exec.Command(testenv.Tool(t, "shellcheck"), "--shell=bash", "-")
		check.Stdin = strings.NewReader("set -eo pipefail; " + step.Run)
		if out, err := check.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", step.Name, err, out)
		}
	}
}

// actionHistory makes a repository with two merges, as GitHub makes for pull
// requests. After they branched off, main became four times as fast. Against the
// branch point, the slower one would thus seem faster.
const actionHistory = `
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q -b main .
git config user.name test
git config user.email test@example.com
git config uploadpack.allowAnySHA1InWant true
echo 'enum { rounds = 8 };' >rounds.h
echo 'enum { passes = 1 };' >passes.h
cat >foo.c <<'END'
#include "rounds.h"
#include "passes.h"
void foo_work(void) { for (volatile long i = 0; i < 10000000L * rounds * passes; i++); }
END
echo 'void foo_work(void); int main(void) { foo_work(); }' >bench.c
git add . && git commit -qm start

git checkout -qb slower main
echo 'enum { passes = 3 };' >passes.h
git commit -qam slower
git checkout -qb unchanged main
echo text >README
git add . && git commit -qm unchanged

git checkout -q main
echo 'enum { rounds = 2 };' >rounds.h
git commit -qam faster
for branch in slower unchanged; do
	git checkout -qb merge-$branch main
	git merge -q --no-ff -m merge $branch
done
`

// A workflowJob stands in for GitHub's runner.
type workflowJob struct {
	workspace, temp string
	env             []string
}

// newWorkflowJob checks out a branch at depth 1, as actions/checkout does.
func newWorkflowJob(t *testing.T, origin, branch, event string) *workflowJob {
	t.Helper()
	j := &workflowJob{workspace: t.TempDir(), temp: filepath.Join(t.TempDir(), "a b")}
	testenv.Run(t, j.workspace, "git", "clone", "-q", "--depth=1", "--branch", branch, "file://"+origin, ".")
	stubs := filepath.Join(j.temp, "bin")
	if err := os.MkdirAll(stubs, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"sudo", "sysctl"} {
		if err := os.Symlink(testenv.Tool(t, "false"), filepath.Join(stubs, name)); err != nil {
			t.Fatal(err)
		}
	}
	j.env = append(os.Environ(),
		"PATH="+stubs+":"+os.Getenv("PATH"), "DEBUGINFOD_URLS=", "RUNNER_TEMP="+j.temp,
		"GITHUB_ACTION_PATH="+testenv.Root(), "GITHUB_WORKSPACE="+j.workspace, "GITHUB_EVENT_NAME="+event,
		"GITHUB_SHA="+strings.TrimSpace(testenv.Run(t, j.workspace, "git", "rev-parse", "HEAD")),
		"GITHUB_STEP_SUMMARY="+filepath.Join(j.temp, "summary"))
	return j
}

var workflowExpression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// run runs the scripts of the action's steps, up to the first that fails.
func (j *workflowJob) run(t *testing.T, a action, inputs map[string]string) (status int, log string) {
	t.Helper()
	values := map[string]string{}
	for name, input := range a.Inputs {
		values["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		values["inputs."+name] = value
	}
	for i, step := range a.Runs.Steps {
		outputs := fmt.Sprint("outputs", i)
		cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir, cmd.Env = j.workspace, append([]string{}, j.env...)
		cmd.Env = append(cmd.Env, "GITHUB_OUTPUT="+filepath.Join(j.temp, outputs))
		for name, text := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+workflowExpression.ReplaceAllStringFunc(text, func(expression string) string {
				value, ok := values[strings.Trim(expression, "${} ")]
				if !ok {
					t.Fatalf("%s: %s has no value", step.Name, expression)
				}
				return value
			}))
		}
		out, err := cmd.CombinedOutput()
		if log += string(out); err != nil {
			return cmd.ProcessState.ExitCode(), log
		}
		for line := range strings.Lines(j.read(outputs)) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
	return 0, log
}

func (j *workflowJob) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(j.temp, name)) // a step needn't write it
	return string(text)
}

func newActionOrigin(t *testing.T) string {
	t.Helper()
	testenv.Tool(t, "git")
	origin := t.TempDir()
	testenv.Run(t, origin, "bash", "-ec", actionHistory)
	return origin
}

func TestActionComparesTwoBuildsOfALibrary(t *testing.T) {
	testenv.NeedNative(t)
	testenv.NeedPerfEvents(t)
	testenv.Tool(t, "gcc")
	origin := newActionOrigin(t)
	for _, c := range []struct {
		branch, options, summary string
		status                   int
	}{
		{"merge-slower", "--max-time 60", "foo_work", 1},
		{"merge-unchanged", "--max-time 5 --min-increase 200", "", 0},
	} {
		t.Run(c.branch, func(t *testing.T) {
			job := newWorkflowJob(t, origin, c.branch, "pull_request")
			status, log := job.run(t, readAction(t), map[string]string{
				"build":   "gcc -O1 -shared -fPIC -o libfoo.so foo.c\ngcc -o bench bench.c -L. -lfoo\n",
				"run":     "LD_LIBRARY_PATH=$SIDE head/bench\n",
				"options": "--dsos 'libfoo.so'\n" + c.options,
			})
			if summary := job.read("summary"); status != c.status || summary == "" || !strings.Contains(summary, c.summary) {
				t.Errorf("got status %d, want %d and a summary with %q:\n%s", status, c.status, c.summary, log)
			}
		})
	}
}

func TestActionChoosesTheBase(t *testing.T) {
	origin, checkout := newActionOrigin(t), readAction(t)
	checkout.Runs.Steps = checkout.Runs.Steps[:1]
	for _, c := range []struct {
		name, branch, event, base, run, prepare string
		want                                    string // the base's subject, or part of the error
	}{
		{name: "merge", branch: "merge-slower", event: "pull_request", want: "faster"},
		{name: "push", branch: "main", event: "push", want: "start"},
		{name: "given", branch: "merge-slower", event: "push", base: "unchanged", want: "unchanged"},
		{name: "no merge", branch: "merge-slower", event: "pull_request", want: "remove ref", prepare: "git fetch -q origin slower; git checkout -q FETCH_HEAD"},
		{name: "target", branch: "main", event: "pull_request_target", want: "use pull_request"},
		{name: "no access", branch: "main", event: "push", prepare: "git remote remove origin", want: "fetch-depth: 2"},
		{name: "one build", branch: "main", event: "push", run: "$SIDES/app", want: "has no $SIDE"},
	} {
		t.Run(c.name, func(t *testing.T) {
			job := newWorkflowJob(t, origin, c.branch, c.event)
			testenv.Run(t, job.workspace, "bash", "-ec", c.prepare)
			status, got := job.run(t, checkout, map[string]string{"base": c.base, "run": cmp.Or(c.run, "${SIDE}/app")})
			if status == 0 {
				got = testenv.Run(t, job.temp, "bash", "-c", "git -C perfrep-*/base log -1 --format=%s")
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got status %d and %q, want %q", status, got, c.want)
			}
		})
	}
}
