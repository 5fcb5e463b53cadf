#!/bin/sh
# Usage: minidebuginfo.sh PROGRAM RESULT
# Strips a copy of PROGRAM and gives it .gnu_debugdata, by the steps in GDB's manual.
set -eu
names() { nm --format=posix --defined-only "$@" | awk '$2 ~ /^[TtD]$/ { print $1 }' | sort; }
names -D "$1" >"$2.dynamic"
names "$1" | comm -13 "$2.dynamic" - >"$2.keep"
objcopy --only-keep-debug "$1" "$2.debug"
objcopy -S --remove-section .comment --keep-symbols="$2.keep" "$2.debug"
xz -f "$2.debug"
strip --strip-all -o "$2" "$1"
objcopy --add-section .gnu_debugdata="$2.debug.xz" "$2"
rm "$2.dynamic" "$2.keep" "$2.debug.xz"
