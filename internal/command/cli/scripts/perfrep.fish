# Completion of perfrep for fish. perfrep itself says what may follow.

function __perfrep_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    command -q $program; or return
    set -l answer ($program completion query $words[2..] "$typed" 2>/dev/null)
    set -l kept "$answer[2]"
    set -l rest (string sub -s (math (string length -- $kept) + 1) -- "$typed")

    switch "$answer[1]"
        case files
            __fish_complete_path "$rest"
        case folders
            __fish_complete_directories "$rest"
        case programs
            complete -C "$rest"
        case processes
            __fish_complete_pids
        case words
            string join \n -- $answer[3..]
    end | string replace -r '^' -- $kept
end

complete -c perfrep -f -a '(__perfrep_complete)'
