package demanglecmd

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func demangled(t *testing.T, stdin io.Reader, args ...string) string {
	t.Helper()
	d := New()
	operands, err := d.Describe().Parse(args)
	if err != nil {
		t.Fatal(err)
	}
	var stdout strings.Builder
	if result, err := d.Run(&console.Console{Stdin: stdin, Stdout: &stdout}, operands); result != console.Done || err != nil {
		t.Fatalf("status %d: %v", result, err)
	}
	return stdout.String()
}

func TestDemangleFilter(t *testing.T) {
	plain := "main.cold camlCase caml_alloc _Z _Zebra _Reserved x_Z1fv ... $ \xff\x00é\r\n\n"
	long := strings.Repeat("a", demangle.MaxLength+1) + "_Z1fv"
	for _, test := range []struct{ style, text, want string }{
		{"full", "call <_Z1fi@plt+0x4>\r\n$_Z1fv,_Z1gv", "call <f(int)@plt+0x4>\r\n$f(),g()"},
		{"full", "It died in _Z1fv.", "It died in f()."},
		{"full", "camlStdlib__List__map_12", "Stdlib.List.map_12"},
		{"full", long + " _Z1fv", long + " f()"},
		{"default", "_Z1fIiEvT_.cold _RNvNtCsgEmfK2I1SDS_4core3fmt5write", "f<int> core::fmt::write"},
		{"short", "_Z1fIiEvT_", "f"},
		{"short", plain + "_start.cold", plain + "_start.cold"},
	} {
		for _, in := range []io.Reader{strings.NewReader(test.text), iotest.OneByteReader(strings.NewReader(test.text))} {
			if got := demangled(t, in, "--names", test.style); got != test.want {
				t.Errorf("%.80q: got %.80q, want %.80q", test.text, got, test.want)
			}
		}
	}
}

func TestDemangleOperands(t *testing.T) {
	got := demangled(t, nil, "_Z1fi", "main.cold", "Ljava/lang/String;length()I")
	if want := "f(int)\nmain.cold\n" + demangle.Name("Ljava/lang/String;length()I", demangle.Full) + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDemangleAnswersEachLineAtOnce(t *testing.T) {
	stdin, keyboard := io.Pipe()
	screen, stdout := io.Pipe()
	defer keyboard.Close()
	go func() { _, _ = New().Run(&console.Console{Stdin: stdin, Stdout: stdout}, nil) }()
	if _, err := io.WriteString(keyboard, "_Z1fv\n"); err != nil {
		t.Fatal(err)
	}
	if got, err := bufio.NewReader(screen).ReadString('\n'); got != "f()\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDemangleAgreesWithCXXFilt(t *testing.T) {
	const source = `namespace n { struct S { S(); virtual ~S(); int operator()(const char*, double) const; };
S::S() {} S::~S() {} int S::operator()(const char*, double) const { static int i; return i++; }
template <class T> T twice(T t) { return t + t; } }
int main() { return n::S()("", n::twice(1.0)) + n::twice(1); }`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.cc"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "g++", "a.cc")
	listing := testenv.Run(t, dir, "nm", "a.out") + testenv.Run(t, dir, "objdump", "-d", "a.out")
	cmd := exec.Command(testenv.Tool(t, "c++filt"))
	cmd.Stdin = strings.NewReader(listing)
	want, err := cmd.Output()
	if err != nil || string(want) == listing {
		t.Fatalf("c++filt changed nothing: %v", err)
	}
	if diff := cmp.Diff(string(want), demangled(t, strings.NewReader(listing))); diff != "" {
		t.Error(diff)
	}
}
