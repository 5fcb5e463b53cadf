package main

import (
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestPageIsTheSameEachTime(t *testing.T) {
	args := []string{"-i", testenv.Fixture("callchains.data"), "--format", "html"}
	page := reportText(t, args...)
	if !strings.HasPrefix(page, "<!doctype html>") || !strings.Contains(page, "callchains.data</h1>") {
		t.Errorf("not the recording's page: %.300s", page)
	}
	if page != reportText(t, args...) {
		t.Error("two pages of one recording differ")
	}
}
