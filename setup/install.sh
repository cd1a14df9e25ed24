#!/usr/bin/env sh
# Usage: install.sh [--no-build] DIR
#
# Puts garboard in DIR: from the release of GARBOARD_REF in GARBOARD_REPO if there is one, and else by building the
# source that this script is part of. With --no-build, DIR stays empty instead.
#
# GARBOARD_RELEASES is the URL that holds a folder of archives for each tag, or "none" to always build.
set -eu

may_build=true
if [ "$1" = --no-build ]; then
	may_build=false
	shift
fi
mkdir -p "$1"
bin=$(cd "$1" && pwd)
root=$(cd "$(dirname "$0")/.." && pwd)
repo=${GARBOARD_REPO:-}
ref=${GARBOARD_REF:-}

case $(uname -s) in
MINGW* | MSYS* | CYGWIN*) os=windows program=garboard.exe format=zip ;;
*) os=$(uname -s | tr '[:upper:]' '[:lower:]') program=garboard format=tar.gz ;;
esac
case $(uname -m) in
x86_64) arch=amd64 ;;
aarch64) arch=arm64 ;;
*) arch=$(uname -m) ;;
esac

say() { echo "garboard: $*" >&2; }

# Prints where GitHub keeps the releases of a repository, given its URL for HTTPS or SSH.
releases_of() {
	web=$(echo "$1" | sed -E 's#^ssh://([^@/]*@)?([^:/]*)(:[0-9]+)?/#https://\2/#; s#^[^@/]*@([^:/]*):#https://\1/#')
	web=${web%/}
	case ${web%.git} in
	# The project does not hold this name. Whoever took it could not change a pinned commit, but could release anything.
	https://github.com/garboard/garboard) echo none ;;
	http://* | https://*) echo "${web%.git}/releases/download" ;;
	*) echo none ;;
	esac
}

# Prints the tags of the commit that ref names. A branch has none.
tags() {
	GIT_TERMINAL_PROMPT=0 git ls-remote --tags "$repo" 'v*' | awk -v ref="$ref" '
		# An annotated tag is listed twice, the second time with its commit.
		{ sub("^refs/tags/", "", $2); sub("\\^[{][}]$", "", $2); commits[$2] = $1 "" }
		END {
			if (ref in commits) ref = commits[ref]
			for (tag in commits) if (commits[tag] == ref) print tag
		}' | sort -r
}

fetch() { curl --fail --silent --location --proto-redir =https --retry 3 --connect-timeout 20 --output "$2" "$1/$2"; }

# A host may answer any address with its sign-in page, and call that a success.
fetch_checksums() { fetch "$1" checksums.txt && ! grep -q '<' checksums.txt; }

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum "$1"; else shasum -a 256 "$1"; fi | cut -d ' ' -f 1
}

# Unpacks the program from an archive that has the checksum which its release lists.
unpack() {
	listed=$(awk -v name="$1" '$2 == name || $2 == "*" name { print $1 }' checksums.txt)
	if [ "$(sha256 "$1")" != "$listed" ]; then
		say "$1 does not match the checksums.txt of its release, so nothing was installed"
		exit 1
	fi
	if [ $format = zip ]; then unzip -q "$1" $program; else tar -xzf "$1" $program; fi
}

download() {
	releases=${GARBOARD_RELEASES:-$(releases_of "$repo")}
	if [ "$releases" = none ] || [ -z "$ref" ]; then
		return
	fi
	for tag in $(tags); do
		archive=garboard_${tag}_${os}_$arch.$format
		if fetch_checksums "$releases/$tag" && fetch "$releases/$tag" "$archive"; then
			unpack "$archive"
			return
		fi
		say "$archive could not be downloaded"
	done
}

build() {
	if ! command -v go >/dev/null; then
		say "found no release of this commit, and building it needs Go: https://go.dev/dl"
		exit 1
	fi
	say "found no release of this commit; building it takes a few minutes"
	(cd "$root" && GOWORK=off go build -o "$work/$program" ./cmd/garboard)
}

if [ -x "$bin/$program" ]; then
	exit
fi
# The program is moved into place whole, so that an interrupted run leaves none.
work=$(mktemp -d "$bin/install.XXXXXX")
trap 'cd "$bin" && rm -rf "$work"' EXIT
cd "$work"
download
if [ ! -f $program ] && $may_build; then
	build
fi
if [ -f $program ]; then
	mv $program "$bin/"
fi
