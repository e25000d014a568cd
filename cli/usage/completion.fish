# Completion of opencudart for fish. Load it with: opencudart completion fish | source

# fish offers files to a command that it does not know.
function __opencudart_files
    complete --do-complete="'' $argv"
end

function __opencudart_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l command (string replace --regex -- '^~' $HOME $words[1])
    command --query $command; or return
    set -l word (string unescape -- "$current")
    set -l answer ($command __complete $words[2..] "$word" 2>/dev/null)
    set -l flag (string match --regex -- '^--[^=]*=' "$current")
    set -l value (string replace --regex -- '^--[^=]*=' '' "$current")
    switch "$answer[1]"
        case words
            set -l typed (string match --regex -- '.*[=,!]' "$word")
            string join \n -- "$typed"$answer[2..]
        case files
            string join \n -- "$flag"(__opencudart_files "$value")
        case folders
            string join \n -- "$flag"(__fish_complete_directories "$value")
        case programs
            complete --do-complete="$current"
            __opencudart_files "$current"
        case 'program *'
            set -l first (math (string split ' ' $answer[1])[2] + 1)
            set -l line (string escape -- $words[$first..]) "$current"
            complete --do-complete="$line"
    end
end

complete --command opencudart --no-files --arguments '(__opencudart_complete)'
