package main

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const clickHouseConfig = `<yandex>
<logger><level>error</level><console>1</console></logger>
<listen_host>127.0.0.1</listen_host><tcp_port>%s</tcp_port>
<path>%s/</path><mark_cache_size>5368709120</mark_cache_size><timezone>UTC</timezone>
<users><default><password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota></default></users>
<profiles><default/></profiles><quotas><default/></quotas>
</yandex>`

// startClickHouse returns a function that runs a query on a new server.
func startClickHouse(t *testing.T) (query func(sql, input string) string) {
	t.Helper()
	server, client := testenv.Tool(t, "/usr/sbin/clickhouse-server"), testenv.Tool(t, "clickhouse-client")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	_ = listener.Close()
	dir := t.TempDir()
	run := exec.CommandContext(t.Context(), server, "--config-file", testenv.WriteFile(t, dir, "config.xml", fmt.Appendf(nil, clickHouseConfig, port, dir)))
	run.Dir = dir
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Wait() }) // the context's end kills it

	ask := func(sql, input string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), client, "--host", "127.0.0.1", "--port", port, "--input_format_skip_unknown_fields=1", "--query", sql)
		cmd.Stdin = strings.NewReader(input)
		return cmd.CombinedOutput()
	}
	for range 300 {
		if _, err := ask("SELECT 1", ""); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return func(sql, input string) string {
		t.Helper()
		output, err := ask(sql, input)
		if err != nil {
			t.Fatalf("%s: %v: %s", sql, err, output)
		}
		return string(output)
	}
}

func TestManualsQueriesGiveTheMergedReport(t *testing.T) {
	t.Parallel()
	var statements []string
	for _, block := range readManualPage(t, "docs/fleets.md").blocks() {
		if block.language == "sql" {
			statements = append(statements, block.text)
		}
	}
	hosts := t.TempDir()
	for i, workload := range []synth.Workload{synth.CallChains, synth.Workers, synth.NamedWorkers} {
		in, err := synth.Write(t.TempDir(), workload, 50, nil)
		if err != nil {
			t.Fatal(err)
		}
		reportText(t, "archive", "-i", in.Path, "--symfs", in.SymFS, "-o", filepath.Join(hosts, strconv.Itoa(i)+".zip"))
	}
	all := filepath.Join(hosts, "*.zip")

	query := startClickHouse(t)
	query(statements[0], "")
	query("INSERT INTO samples FORMAT JSONEachRow", reportText(t, "script", "-i", all, "--format", "json"))

	rows := strings.ReplaceAll(reportText(t, "-i", all, "-q", "--no-children", "-g", "none", "-F", "period,sample,comm,dso,sym"), "[.]", "")
	for i, want := range []string{rows, reportText(t, "-i", all, "--format", "folded")} {
		want, got := scriptLines(want), scriptLines(query(statements[1+i], ""))
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" || len(got) < 100 {
			t.Errorf("-perfrep +ClickHouse:\n%s", diff)
		}
	}

	query("INSERT INTO samples FORMAT JSONEachRow", `{"event":"cpu-clock","period":7,"comm":"a;b","stack":["<[u8; 4]>::len","main"]}`)
	if want := `a\x3bb;main;<[u8\x3b 4]>::len 7`; !strings.Contains(query(statements[2], ""), want) {
		t.Errorf("the folded stacks lack %s", want)
	}
}
