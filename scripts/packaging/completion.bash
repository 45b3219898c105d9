# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion for rig. It asks the command itself for its commands, options and cards.

_rig_commands() {
	"$1" --help | sed -En 's/^  ([a-z]+) .*/\1/p'
}

_rig_selectors() {
	"$1" list --json 2>/dev/null |
		sed -En 's/^ *"(bus|uuid|name)": "([0-9a-f]+:[0-9a-f:.]+|(GPU|MIG)-[0-9a-f-]+|[A-Z-]+(:[0-9]+)?)",?$/\2/p'
}

_rig() {
	local line=${COMP_LINE:0:COMP_POINT} words current choices

	# The shell splits words at colons, which selectors have.
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=("")
	current=${words[-1]}

	if [ ${#words[@]} = 2 ]; then
		choices="help --help --version $(_rig_commands "$1")"
	elif [ "${words[*]:1}" = "help $current" ]; then
		choices=$(_rig_commands "$1")
	elif [[ $current = -* ]]; then
		choices="--help $("$1" "${words[1]}" --help 2>/dev/null | grep -v '`' | grep -oE -- '--[a-z][a-z-]*')"
	elif [[ ${words[-2]} =~ ^(--device|--peer|info|env)$ ]]; then
		choices=$(_rig_selectors "$1")
	elif [[ ${words[1]} =~ ^(claim|release)$ && ${words[-2]} != --driver ]]; then
		choices=$(_rig_selectors "$1" | grep '\.')
	elif [ "${words[-2]}" = trace ]; then
		choices="decode export"
	else
		return
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current" | sort -u)
	if [[ $current = *:* && $COMP_WORDBREAKS = *:* ]]; then
		COMPREPLY=("${COMPREPLY[@]#"${current%:*}:"}")
	fi
}

complete -o default -F _rig rig
