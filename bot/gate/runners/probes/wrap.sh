# wrap CODE PROGRAM...: runs CODE just before each PROGRAM, however deep in make or a script it starts.
# A wrapper first takes itself off PATH, so the program sees the PATH that it would have had.
wrap() {
  local program
  for program in "${@:2}"; do
    command -v "$program" >/dev/null || continue
    printf '#!%s\nPROBES=%q\nPATH=${PATH//"$PROBES/bin:"/}\n%s\nexec %s "$@"\n' \
      "$BASH" "$PROBES" "$1" "$program" >"$PROBES/bin/$program"
  done
  chmod -R +x "$PROBES/bin"
}
mkdir -p "$PROBES/bin"
PATH="$PROBES/bin:$PATH"
