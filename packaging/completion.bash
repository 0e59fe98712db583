# shellcheck shell=bash
# Completes commands and flags from the program's own help, and anything else as a file.
_fedsched() {
  local current=${COMP_WORDS[COMP_CWORD]} command=("$1") word choices
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word != -- ]] || return 0
  done
  choices=$(_fedsched_commands "$1")
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    grep -qxF -- "$word" <<<"$choices" || break
    command+=("$word")
    choices=$(_fedsched_commands "${command[@]}")
  done
  if [[ $current == -* ]]; then
    choices=$("${command[@]}" --help | sed -nE 's/^  (-[a-z],)?(--[a-z-]+).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

_fedsched_commands() { "$@" --help | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z-]+).*/\1/p'; }

complete -o default -F _fedsched fedsched
