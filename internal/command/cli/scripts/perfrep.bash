# Completion of perfrep for bash. perfrep itself says what may follow.

_perfrep() {
  local line=${COMP_LINE:0:COMP_POINT} words kind kept word rest
  # COMP_WORDS won't do, since it is also split at = and :.
  # shellcheck disable=SC2162 # a backslash does escape a space here
  read -a words <<<"$line"
  [[ $line == *[[:blank:]] && -z $2 ]] && words+=('')
  local typed=${words[${#words[@]} - 1]}
  local head=${typed%"$2"} # the part that readline won't replace

  COMPREPLY=()
  {
    read -r kind
    read -r kept
    while IFS=$'\t' read -r word rest; do
      word=$kept$word
      COMPREPLY+=("${word#"$head"}")
    done
  } < <("${words[0]/#\~\//$HOME/}" completion query "${words[@]:1}" 2>/dev/null)

  case $kind in
  files) compopt -o default ;;
  folders) compopt -o dirnames ;;
  programs)
    compopt -o default
    [[ $2 == */* ]] || while read -r word; do COMPREPLY+=("$word"); done < <(compgen -c -- "$2")
    ;;
  processes)
    for word in /proc/"$2"*; do
      [[ -d $word && $word == /proc/[0-9]* ]] && COMPREPLY+=("${word#/proc/}")
    done
    ;;
  esac
  return 0
}

complete -F _perfrep perfrep
