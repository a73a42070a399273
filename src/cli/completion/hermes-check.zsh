#compdef hermes-check
_hermes-check() {
  local -a suggestions=(${(f)"$(hermes-check completion suggest -- "${(@)words[2,CURRENT]}")"})
  if (($#suggestions)); then compadd -a suggestions; else _files; fi
}
# The file works both from $fpath and when it is sourced.
if [[ $funcstack[1] == _hermes-check ]]; then _hermes-check "$@"; else compdef _hermes-check hermes-check; fi
