# Completion for seecube. Commands, options and values come from the program's own help and errors.

_seecube() {
    local -r program=$1 word=$2 previous=$3
    local -r commands=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    local command=window choices=
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi
    case $previous in
    --view | --node | --channel | --pair | --labels | --order | --clock | --flight | --collectives)
        choices=$("$program" config "$previous" '?' 2>&1 | sed -n 's/.*choose from //p' | tr -d ,)
        ;;
    *)
        if [[ $word == -* ]]; then
            choices=$("$program" "$command" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
        elif ((COMP_CWORD == 1)) && [[ $word != *[./~]* ]]; then
            choices=$commands
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _seecube seecube
