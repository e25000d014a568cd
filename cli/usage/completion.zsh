#compdef opencudart
# Completion of opencudart for zsh. After compinit, load it with: source <(opencudart completion zsh)

_opencudart() {
  local -a answer candidates
  answer=(${(f)"$(${${(Q)words[1]}/#\~/$HOME} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
  case $answer[1] in
    words)
      compset -P '*[=,!]'
      candidates=(${answer[2,-1]/$'\t'/:})
      _describe argument candidates
      ;;
    files) compset -P 1 '--*='; _files ;;
    folders) compset -P 1 '--*='; _files -/ ;;
    programs) _alternative 'commands:command:_command_names -e' 'files:file:_files' ;;
    program\ *)
      local -i before=${answer[1]#program }
      shift $before words
      (( CURRENT -= before ))
      _normal
      ;;
    *) return 1 ;;
  esac
}

# From a folder in fpath, this file is itself the body of the function.
if [[ $funcstack[1] == _opencudart ]]; then
  _opencudart "$@"
else
  compdef _opencudart opencudart
fi
