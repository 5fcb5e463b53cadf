package flame

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

type drawn struct {
	Title string `xml:"title"`
	Label string `xml:"text"`
	Rect  struct {
		X     float64 `xml:"x,attr"`
		Width float64 `xml:"width,attr"`
	} `xml:"rect"`
}

func (t *Tree) addNames(width float64, names ...string) {
	var path []int32
	for _, name := range names {
		path = append(path, t.ID(Frame{Name: name}))
	}
	t.Add(path, Cost{Width: width})
}

func draw(t *testing.T, tree *Tree) []drawn {
	t.Helper()
	var picture struct {
		Boxes []drawn `xml:"g"`
	}
	svg := tree.SVG("\"<\xff", func(b Box) (Paint, []string) { return b.Paint, nil })
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil {
		t.Fatal(err)
	}
	return picture.Boxes
}

func titles(boxes []drawn) (all []string) {
	for _, b := range boxes {
		all = append(all, b.Title)
	}
	return all
}

func TestWidthsStayTrueWithoutThinFrames(t *testing.T) {
	var tree Tree
	tree.addNames(5000, "z")
	tree.addNames(2500, "a")
	for i := range 2500 {
		tree.addNames(1, "a", fmt.Sprint(i))
	}
	boxes := draw(t, &tree)
	if got, want := titles(boxes), []string{"all", "a", "… 2500 small", "z"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i, want := range [][2]float64{{0, 1}, {0, 0.5}, {0, 0.25}, {0.5, 0.5}} {
		if r := boxes[i].Rect; r.X != margin+want[0]*graphWidth || math.Abs(r.Width-want[1]*graphWidth) > 1 {
			t.Errorf("%s is at %v, want the fractions %v", boxes[i].Title, r, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		`</title><script>"&amp;]]>`: `</title><script>"&amp;]]>`,
		"a\x00\x1b\n\xff":           `a\x00\x1b\x0a\xff`,
		"a\uffff":                   "a\ufffd",
	} {
		var tree Tree
		tree.addNames(1, name)
		if got := draw(t, &tree)[1]; got.Title != want || got.Label != want {
			t.Errorf("%q came back as %+v", name, got)
		}
	}
}

func TestEmptyTree(t *testing.T) {
	if boxes := draw(t, &Tree{}); len(boxes) != 1 || boxes[0].Rect.X != margin {
		t.Errorf("got %+v", boxes)
	}
}

func TestDeepStackKeepsItsLeaf(t *testing.T) {
	var tree Tree
	tree.addNames(1, append(slices.Repeat([]string{"f"}, 10000), "leaf")...)
	if got := titles(draw(t, &tree)); len(got) != 6 || !strings.HasPrefix(got[3], "… 9997 frames\nf\n") || got[5] != "leaf" {
		t.Errorf("got %q", got)
	}
}

func TestSizeIsBounded(t *testing.T) {
	for _, c := range []struct{ towers, rows int }{{1, maxRows}, {45, maxRows}, {100, freeRows}} {
		var tree Tree
		for tower := range c.towers {
			tall := slices.Repeat([]string{fmt.Sprint(tower)}, 120)
			tree.addNames(1e6, tall...)
			for depth := range tall { // each frame has a cost of its own, so none is folded
				tree.addNames(1, tall[:depth+1]...)
			}
		}
		if boxes, rows := tree.layOut(graphWidth); len(boxes) > maxBoxes || rows > c.rows {
			t.Errorf("%d towers: %d boxes in %d rows", c.towers, len(boxes), rows)
		}
	}
}

func TestShorten(t *testing.T) {
	for _, c := range []struct {
		name    string
		columns int
		want    string
	}{
		{"std::vector<int>::push_back", 27, "std::vector<int>::push_back"},
		{"std::vector<int, std::allocator<int> >::push_back", 30, "std::vector::push_back"},
		{"std::vector<int>::push_back", 18, "vector::push_back"},
		{"std::vector<int>::push_back", 5, "push…"},
		{"<index::Nest as index::Stage>::run", 10, "Nest::run"},
		{"app::main::{{closure}}", 12, "main::{{clo…"},
		{"cmd/compile/internal/ssa.Compile", 12, "ssa.Compile"},
		{"runtime.mallocgc", 8, "mallocgc"},
		{"libc.so.6", 6, "libc.…"},
		{"関数の名前", 6, "関数…"},
	} {
		if got := shorten(c.name, c.columns); got != c.want {
			t.Errorf("%q in %d columns is %q, want %q", c.name, c.columns, got, c.want)
		}
	}
}
