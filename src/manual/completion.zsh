#compdef hotwait

# _hotwait_choices COMMAND OPTION VIEW sets `choices`.
# _hotwait_describe COMMAND sets `operands`, `first_words` ("name:meaning") and `specs`.
# For a word that is no command it fails, and `first_words` are the commands.
%ZSH%

# Completes the value of option $1, which help calls $2.
_hotwait_value() {
	local -a choices expl views=(${first_words%%:*})
	local -a named=(${line:*views})
	case $2 in
	FILE) _files ;;
	DIR) _files -/ ;;
	PID) _pids ;;
	*)
		_hotwait_choices $command $1 "${named[1]:-$views[1]}"
		if (( ! $#choices )); then
			_message -e values $2
		elif [[ $2 == *,* ]]; then
			_values -s , ${1#--} $choices
		else
			_wanted values expl ${1#--} compadd -a choices
		fi
		;;
	esac
}

_hotwait_first_word() {
	_describe -t words word first_words || _files
}

_hotwait() {
	local command=$words[2] operands
	local -a first_words specs line
	local -A opt_args
	if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
		_hotwait_describe ''
		_describe -t hotwait-commands command first_words && return
	fi
	if (( CURRENT > 2 )) && _hotwait_describe $command; then
		shift words
		(( CURRENT-- ))
	else
		command=record
		_hotwait_describe record
		(( CURRENT == 2 )) && specs+=('--version[print the version]')
	fi
	if [[ $operands == command ]]; then
		specs+=('(-)1:program: _command_names -e' '*::argument: _normal')
	elif [[ $operands == results ]]; then
		(( $#first_words )) && specs+=('1: : _hotwait_first_word')
		specs+=('*:result:_files')
	fi
	_arguments -S : $specs
}

_hotwait "$@"
