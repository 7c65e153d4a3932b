# Runs a stage of dvc.yaml. If akgp is not on PATH, this uses the environment that made the workspace.
PATH="$PATH":.venv/bin
command -v akgp >/dev/null || { echo "error: akgp is not on PATH. Activate its environment." >&2; exit 1; }
exec akgp stage "$@"
