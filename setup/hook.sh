#!/usr/bin/env sh
# pre-commit runs this from its own clone of garboard, in which the program is installed on first use.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

(
	# In a hook, these lead git to the fleet's repository.
	unset GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY
	GARBOARD_REPO=$(git -C "$root" config remote.origin.url)
	GARBOARD_REF=$(git -C "$root" rev-parse HEAD)
	export GARBOARD_REPO GARBOARD_REF
	sh "$root/setup/install.sh" "$root/bin"
)
exec "$root/bin/garboard" "$@"
