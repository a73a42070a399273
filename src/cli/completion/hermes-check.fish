function __hermes_check_suggest
    set -l typed (commandline --cut-at-cursor --current-token)
    set -l before (commandline --cut-at-cursor --current-process --tokenize)
    set -e before[1]
    set -g __hermes_check_suggestions (hermes-check completion suggest -- $before "$typed")
    set -q __hermes_check_suggestions[1]
end
complete --command hermes-check --condition __hermes_check_suggest --no-files --arguments '$__hermes_check_suggestions'
