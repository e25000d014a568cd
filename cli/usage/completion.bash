#!/usr/bin/env bash
# Completion of opencudart for bash. Load it with: source <(opencudart completion bash)

_opencudart() {
  # bash cuts a word at each = and :. Join the pieces, up to the cursor, and note where each word starts.
  local line=${COMP_LINE:0:COMP_POINT} words=() starts=() index piece
  for ((index = 0; index <= COMP_CWORD; index++)); do
    if ((index == 0)) || [[ $line == [[:blank:]]* ]]; then
      words+=("")
      starts+=("$index")
      line=${line#"${line%%[![:blank:]]*}"}
    fi
    piece=${line:0:${#COMP_WORDS[index]}}
    line=${line:${#piece}}
    words[-1]+=${piece//[\'\"\\]/}
  done

  local answer candidate
  mapfile -t answer < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]-} in
    words)
      local typed=${2##*[,!]}
      for candidate in "${answer[@]:1}"; do
        if [[ $candidate == "$typed"* ]]; then COMPREPLY+=("${2%"$typed"}${candidate%%$'\t'*}"); fi
      done
      ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
      compopt -o filenames -o default
      if [[ -n $2 && $2 != */* ]]; then mapfile -t COMPREPLY < <(compgen -c -f -- "$2"); fi
      ;;
    program\ *)
      index=${answer[0]#program }
      if declare -F _command_offset >/dev/null; then # From the package bash-completion.
        _command_offset "${starts[index]}"
      else
        compopt -o filenames -o default
        if ((index == ${#words[@]} - 1)); then mapfile -t COMPREPLY < <(compgen -c -d -- "$2"); fi
      fi
      ;;
  esac
}

complete -F _opencudart opencudart
