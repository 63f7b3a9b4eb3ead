# Completion for hotwait in bash. It needs no other package.

# _hotwait_choices COMMAND OPTION VIEW sets `choices`.
# _hotwait_describe COMMAND sets `operands`, `first_words` and `specs` ("--name -letter VALUE").
# For a word that is no command it fails, and `first_words` are the commands.
%BASH%

# Sets `words`, up to the cursor, with those that bash split at = and : joined again, and
# `positions`, where each is in COMP_WORDS.
_hotwait_split() {
	local line=${COMP_LINE:0:COMP_POINT} i part
	for ((i = 0; i <= COMP_CWORD; i++)); do
		if ((i == 0)) || [[ $line == [[:blank:]]* ]]; then
			words+=('') positions+=("$i")
		fi
		line=${line#"${line%%[![:blank:]]*}"}
		part=${line:0:${#COMP_WORDS[i]}}
		words[-1]+=$part line=${line:${#part}}
	done
	[[ $line == [[:blank:]]* ]] && words+=('') positions+=("$i")
}

# Sets `option` and `value`: the long name of option $1, and what it takes.
_hotwait_find() {
	local spec
	for spec in "${specs[@]}"; do
		option=${spec%% *} value=${spec##* }
		[[ $1 != -- && " ${spec% *} " == *" $1 "* ]] && return
	done
	option='' value=''
}

# Offers each word after $1, if that fits what was typed.
_hotwait_offer() {
	local word kept=${current%"$replaced"}
	for word in "${@:2}"; do
		word=$1$word
		[[ $word == "$current"* ]] && COMPREPLY+=("${word#"$kept"}")
	done
}

# Completes the value of `option`, which follows $1 in the current word.
_hotwait_value() {
	local choices=() lead=$1
	case $value in
	FILE) compopt -o default ;;
	DIR) compopt -o dirnames ;;
	PID) choices=(/proc/[0-9]*) choices=("${choices[@]#/proc/}") ;;
	*) _hotwait_choices "$command" "$option" "${view:-${first_words[0]-}}" ;;
	esac
	[[ $value == *,* && $current == *,* ]] && lead=${current%,*},
	_hotwait_offer "$lead" "${choices[@]}"
}

# Completes the program to record, which is word $1, or its own arguments.
_hotwait_program() {
	if (($1 == ${#words[@]} - 1)) && [[ $current != */* ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
	elif (($1 < ${#words[@]} - 1)) && declare -F _command_offset >/dev/null; then
		_command_offset "${positions[$1]}"
	else
		compopt -o default
	fi
}

_hotwait() {
	local words=() positions=() first_words=() specs=() operands option='' value=''
	_hotwait_split
	local current=${words[-1]} replaced=$2 command=${words[1]-} last=$((${#words[@]} - 1))
	local i=2 view='' options_over=''
	COMPREPLY=()
	if ((last == 1)); then
		_hotwait_describe ''
		_hotwait_offer '' "${first_words[@]}"
		[[ $current == -* ]] && _hotwait_offer '' --version
		((${#COMPREPLY[@]})) && [[ $current != -* ]] && return
	fi
	if ((last == 1)) || ! _hotwait_describe "$command"; then
		command=record i=1
		_hotwait_describe record
	fi
	for (( ; i < last; i++)); do
		if [[ $value ]]; then
			value=''
		elif [[ ! $options_over && ${words[i]} == -* ]]; then
			[[ ${words[i]} == -- ]] && options_over=yes
			_hotwait_find "${words[i]}"
		elif [[ $operands == command ]]; then
			_hotwait_program "$i"
			return
		elif [[ " ${first_words[*]} " == *" ${words[i]} "* ]]; then
			view=${view:-${words[i]}}
		fi
	done
	if [[ $value ]]; then
		_hotwait_value ''
	elif [[ ! $options_over && $current == --*=* ]]; then
		_hotwait_find "${current%%=*}"
		_hotwait_value "$option="
	elif [[ ! $options_over && $current == -* ]]; then
		_hotwait_offer '' "${specs[@]%% *}"
	elif [[ $operands == command ]]; then
		_hotwait_program "$last"
	elif [[ $operands == results ]]; then
		[[ $view ]] || _hotwait_offer '' "${first_words[@]}"
		compopt -o default
	fi
}

complete -F _hotwait hotwait
