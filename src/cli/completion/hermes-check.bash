# shellcheck shell=bash
_hermes_check() {
  local line=${COMP_LINE:0:COMP_POINT} words suggestion
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  COMPREPLY=()
  while IFS= read -r suggestion; do
    # Bash replaces only what follows an equals sign.
    COMPREPLY+=("${suggestion#*=}")
  done < <(hermes-check completion suggest -- "${words[@]:1}")
}
complete -o default -F _hermes_check hermes-check
