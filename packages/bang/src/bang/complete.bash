# Prints what the user's bash completions offer for a command, as an interactive bash would ask them.
#
# Arguments: the command's text, the part of its last word that is to be replaced, and its words.
# Output: a line of completion options such as `nospace`, then one candidate per line.
# It runs on bash 3.2 too. Completions share its variables, so ours all begin with `bang_`.

COMP_LINE=$1 COMP_POINT=${#1} COMP_TYPE=9 COMP_KEY=9 COMP_WORDBREAKS=$' \t\n"\'><=;|&(:'
COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3)) COMPREPLY=()
bang_program=$3 bang_arguments=("$3" "$2" "${COMP_WORDS[COMP_CWORD - 1]}") bang_options=
set --
shopt -s extglob

# Homebrew, conda and Nix keep their `share` beside a `bin` that is on PATH.
IFS=: read -ra bang_shares <<<"${XDG_DATA_DIRS:-/usr/local/share:/usr/share}"
IFS=: read -ra bang_bins <<<"$PATH"
for bang_bin in "${bang_bins[@]}"; do
  [[ $bang_bin == /*bin ]] && bang_shares+=("${bang_bin%/*}/share")
done

# The builtin works only while bash itself is completing.
compopt() {
  while (($#)); do
    case $1 in
      -o) bang_options+=" $2" ;;
      +o) bang_options=${bang_options// $2/} ;;
    esac
    shift
  done
}

bang_source_first() {
  for bang_file; do
    if [[ $bang_file == /* && -f $bang_file ]]; then
      set --
      source "$bang_file"
      return 0
    fi
  done
  return 1
}

# Finds the program's file with the bash-completion package's loader, or else without it.
bang_load() {
  complete -p -- "$bang_program" && return
  if declare -F _comp_load; then
    _comp_load -- "$bang_program" && return
  elif declare -F __load_completion; then
    __load_completion "$bang_program" && return
  fi
  for bang_folder in \
    "${BASH_COMPLETION_USER_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/bash-completion}/completions" \
    "${bang_shares[@]/%//bash-completion/completions}" \
    "${bang_shares[@]/%share/etc/bash_completion.d}"; do
    bang_source_first "$bang_folder/$bang_program"{,.bash,-completion.bash} && return
  done
}

# Carries out the `complete` command that was registered for the program.
bang_ask() {
  local bang_spec bang_function= bang_command= bang_actions=() bang_found=
  bang_spec=$(complete -p -- "$bang_program") || return
  eval "set -- ${bang_spec#complete }" # bash has quoted this itself.
  while (($# > 1)); do
    case $1 in
      -F) bang_function=$2 && shift ;;
      -C) bang_command=$2 && shift ;;
      -o) compopt -o "$2" && shift ;;
      -[AGWXPS]) bang_actions+=("$1" "$2") && shift ;;
      -[df]) bang_actions+=("$1") && compopt -o filenames ;;
      *) bang_actions+=("$1") ;;
    esac
    shift
  done
  if [[ $bang_function ]]; then
    "$bang_function" "${bang_arguments[@]}"
    (($? == 124)) && return 124
  fi
  [[ $bang_command || ${#bang_actions[@]} != 0 ]] || return 0
  bang_found=$(
    ((${#bang_actions[@]})) && compgen "${bang_actions[@]}" -- "${bang_arguments[1]}"
    export COMP_LINE COMP_POINT COMP_TYPE COMP_KEY
    [[ $bang_command ]] && eval "$bang_command" '"${bang_arguments[@]}"'
  )
  COMPREPLY+=("$bang_found")
}

{
  # The package reads the user's file by itself.
  bang_source_first "${bang_shares[@]/%//bash-completion/bash_completion}" ||
    bang_source_first "${BASH_COMPLETION_USER_FILE:-$HOME/.bash_completion}"
  bang_load
  bang_ask
  (($? == 124)) && bang_ask # A function says so when it has registered another.
} &>/dev/null
printf '%s\n' "$bang_options" "${COMPREPLY[@]}"
