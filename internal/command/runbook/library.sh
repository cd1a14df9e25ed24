say() { printf '%s\n' "$*" >&2; }

fail() {
	say "error: $*"
	exit 1
}

# server_of CONTEXT: prints nothing if there is no such context.
server_of() {
	kubectl --context "$1" config view --minify --output='jsonpath={.clusters[0].cluster.server}' 2>/dev/null || :
}

# context_of CLUSTER VARIABLE: the context of that name, or else the one that kind makes.
context_of() {
	plain=$(server_of "$1") in_kind=$(server_of "kind-$1")
	if [ -z "$plain" ] && [ -n "$in_kind" ]; then
		printf 'kind-%s' "$1"
	elif [ -z "$in_kind" ] || [ "$plain" = "$in_kind" ]; then
		printf '%s' "$1"
	else
		fail "the contexts $1 and kind-$1 are different clusters. Choose one in $2."
	fi
}

# answers CONTEXT
answers() { kubectl --context "$1" --request-timeout=15s get --raw /version >/dev/null; }

# A webhook or a new kind can lag behind its rollout, so a failed step is tried again.
again() {
	retries=$((retries - 1))
	[ "$retries" -ge 0 ] || fail "giving up. Mend the cause and run this script again."
	say "Trying again."
	sleep 5
}

# apply CONTEXT -f FILE...: under Argo CD's own name, so that it takes the fields over.
apply() {
	apply_on=$1
	shift
	kubectl --context "$apply_on" apply --server-side --force-conflicts --field-manager=argocd-controller "$@"
}

# create CONTEXT -f FILE: makes an object that has only a generateName.
create() {
	created=$(kubectl --context "$1" create --output=name "$2" "$3") && say "$created created"
}

# established CONTEXT CRD...: the API server does this alone, so it is always awaited.
established() {
	established_on=$1
	shift
	kubectl --context "$established_on" wait --for=condition=Established --timeout=1m customresourcedefinitions -- "$@"
}

# rolled_out CONTEXT NAMESPACE KIND/NAME
rolled_out() {
	[ "$wait" = false ] || kubectl --context "$1" --namespace "$2" rollout status --timeout="$timeout" "$3"
}

# succeeded CONTEXT NAMESPACE KIND/NAME: waits for a Job or a Pod.
succeeded() {
	case $3 in
	job*) condition=condition=Complete ;;
	*) condition='jsonpath={.status.phase}=Succeeded' ;;
	esac
	[ "$wait" = false ] || kubectl --context "$1" --namespace "$2" wait --for="$condition" --timeout="$timeout" "$3"
}

# lenient CONTEXT ARGUMENT...: an object or a kind that is not there is no error.
lenient() {
	if output=$(kubectl --context "$@" 2>&1); then
		[ -z "$output" ] || printf '%s\n' "$output"
	else
		case $output in
		*"(NotFound)"* | *"doesn't have a resource type"*) ;;
		*) fail "$output" ;;
		esac
	fi
}

# exists CONTEXT NAMESPACE KIND NAME
exists() {
	found=$(lenient "$1" --namespace "$2" get --output=name "$3" -- "$4") || exit
	[ -n "$found" ]
}

# ensure_namespace CONTEXT NAME: to apply it instead would strip the labels that Argo CD has set.
ensure_namespace() {
	exists "$1" '' namespaces "$2" || kubectl --context "$1" create namespace "$2"
}

# remove CONTEXT NAMESPACE KIND NAME...
remove() {
	remove_on=$1 remove_in=$2 remove_kind=$3
	shift 3
	lenient "$remove_on" --namespace "$remove_in" delete --ignore-not-found --wait="$wait" --timeout="$timeout" "$remove_kind" -- "$@"
}

# pause CONTEXT NAMESPACE APPLICATION...: ends automated sync, and a sync that is retrying.
pause() {
	pause_on=$1 pause_in=$2
	shift 2
	lenient "$pause_on" --namespace "$pause_in" patch --type=merge \
		--patch='{"operation": null, "spec": {"syncPolicy": {"automated": null}}}' applications.argoproj.io -- "$@"
}

# release CONTEXT NAMESPACE KIND NAME...: deletes Applications or projects without a cascade,
# whether or not Argo CD runs. It may put a finalizer back, so they are cleared twice.
release() {
	release_on=$1 release_in=$2 release_kind=$3
	shift 3
	cleared='{"metadata": {"finalizers": null}}'
	lenient "$release_on" --namespace "$release_in" patch --type=merge --patch="$cleared" "$release_kind" -- "$@" >/dev/null
	lenient "$release_on" --namespace "$release_in" delete --ignore-not-found --wait=false "$release_kind" -- "$@"
	lenient "$release_on" --namespace "$release_in" patch --type=merge --patch="$cleared" "$release_kind" -- "$@" >/dev/null
}

# listed WORD LIST: the list is separated by spaces or commas.
listed() { case " $2 " in *[,\ ]"$1"[,\ ]*) ;; *) return 1 ;; esac }

# unanswered MESSAGE: whether kubectl found no server, as opposed to a login service or a proxy that failed.
unanswered() {
	case $1 in
	*"getting credentials"* | *"refresh token"* | *openid-configuration* | *proxyconnect* | *"from server"*) return 1 ;;
	*"was refused"* | *"connection refused"* | *"actively refused"* | *"no such host"* | *"no route to host"* | *"is unreachable"*) ;;
	*"i/o timeout"* | *"timed out"* | *"deadline exceeded"* | *Client.Timeout* | *"handshake timeout"*) ;;
	*) return 1 ;;
	esac
}

# try_cluster CONTEXT CLUSTER VARIABLE: skips a cluster that is gone, and stops at one that may be alive.
# It asks for /api since, unlike /version, that takes a login.
try_cluster() {
	if listed "$2" "$gone"; then
		say "warning: $2 is declared gone, so nothing on it will be deleted."
	elif reply=$(kubectl --context "$1" --request-timeout=15s get --raw /api 2>&1 >/dev/null); then
		say "$2 is reached through the context $1."
		return
	else
		say "$reply"
		otherwise="If $2 is gone for good, set GARBOARD_GONE=${GARBOARD_GONE:+$GARBOARD_GONE,}$2. Nothing was changed."
		[ -n "$(server_of "$1")" ] || fail "there is no context $1 for $2. Name one in $3. $otherwise"
		unanswered "$reply" || fail "cannot log in to $2 through the context $1. Renew the login, or name another context in $3. $otherwise"
		say "warning: $2 does not answer through the context $1, so nothing on it will be deleted."
	fi
	skipped="$skipped${skipped:+, }$2"
}

# is_there CLUSTER
is_there() { ! listed "$1" "$skipped"; }

# on_hub COMMAND...
on_hub() { ! is_there "$hub" || "$@"; }

# hooks_wanted CLUSTER/ADDON
hooks_wanted() {
	if [ "$wait" = false ] || listed "$1" "${GARBOARD_SKIP_HOOKS:-}"; then
		say "warning: the delete hooks of $1 are skipped."
		return 1
	fi
}

# say_outcome CLUSTER
say_outcome() {
	if [ -z "$skipped" ]; then
		say "The teardown of $1 is done."
	else
		say "warning: the teardown of $1 skipped every step on $skipped."
		say "If a skipped cluster is gone, look in your cloud account for its load balancers, disks and nodes."
		say "If it comes back, run this script once more."
	fi
}

# unkept CONTEXT KIND: prints NAMESPACE/NAME for each object that no annotation
# keeps. Of Services, it prints only the load balancers.
unkept() {
	listing=$(lenient "$1" get "$2" --all-namespaces --output=go-template='{{range .items -}}
		{{if or (ne .kind "Service") (eq .spec.type "LoadBalancer") -}}
		item {{or .metadata.namespace ""}}/{{.metadata.name}} {{with .metadata.annotations -}}
		{{printf "%q %q" (index . "helm.sh/resource-policy") (index . "argocd.argoproj.io/sync-options")}}
		{{- end}}{{"\n"}}{{end}}{{end}}') || exit
	printf '%s\n' "$listing" | while read -r tag id marks; do
		case "$tag $marks" in
		'item "keep"'* | *Delete=false* | *Delete=confirm* | *Prune=confirm*) ;;
		item*) printf '%s\n' "$id" ;;
		esac
	done
}

# sweep CONTEXT KIND NAMESPACE/NAME...: deletes all of a kind, whoever made them, but those named.
sweep() {
	sweep_on=$1 sweep_kind=$2
	shift 2
	objects=$(unkept "$sweep_on" "$sweep_kind") || exit
	for object in $objects; do
		case " $* " in
		*" $object "*) ;;
		*) remove "$sweep_on" "${object%%/*}" "$sweep_kind" "${object#*/}" ;;
		esac
	done
}

# unclaim CONTEXT NAMESPACE PREFIX: deletes the claims PREFIX0, PREFIX1 and so on of a StatefulSet.
unclaim() {
	claims=$(unkept "$1" persistentvolumeclaims) || exit
	for claim in $claims; do
		case ${claim#"$2/$3"} in
		'' | *[!0-9]*) ;;
		*) remove "$1" "$2" persistentvolumeclaims "${claim#*/}" ;;
		esac
	done
}

# confirm NAME: asks, if someone is at a terminal. Standard input may be the script itself.
confirm() {
	answer=${GARBOARD_CONFIRM:-}
	if [ -z "$answer" ]; then
		[ -t 0 ] || [ -t 1 ] || [ -t 2 ] || return 0
		{ printf 'This deletes what is listed at the top of the script. Type %s to go on: ' "$1" >/dev/tty && read -r answer </dev/tty; } ||
			fail "no answer was read, so nothing was changed. To answer in advance, set GARBOARD_CONFIRM=$1."
	fi
	[ "$answer" = "$1" ] || fail "the answer is not $1, so nothing was changed."
}

# log_in CONTEXT NAMESPACE ACCOUNT: reads the account's token, and the cluster's authority.
log_in() {
	[ "$wait" = false ] || kubectl --context "$1" --namespace "$2" wait --for='jsonpath={.data.token}' --timeout=1m "secret/$3"
	token=$(kubectl --context "$1" --namespace "$2" get "secret/$3" --output=go-template='{{with .data}}{{base64decode .token}}{{end}}')
	authority=$(kubectl --context "$1" --namespace "$2" get "secret/$3" --output='jsonpath={.data.ca\.crt}')
	if [ -z "$token" ]; then
		say "warning: the lasting token is not issued yet. Using one that expires in a day: run this script again."
		token=$(kubectl --context "$1" --namespace "$2" create token "$3" --duration=24h)
		authority=$(kubectl --context "$1" config view --minify --flatten --output='jsonpath={.clusters[0].cluster.certificate-authority-data}')
	fi
}

# write_registration CONTEXT METADATA NAME SERVER: writes a cluster Secret. All but the first are JSON.
# The token passes through a pipe, from a builtin, so that no other process can see it.
write_registration() {
	printf '{"apiVersion": "v1", "kind": "Secret", "metadata": %s, "stringData": {"name": %s, "server": %s, "config": %s}}' "$2" "$3" "$4" \
		"\"{\\\"bearerToken\\\": \\\"$token\\\", \\\"tlsClientConfig\\\": {\\\"caData\\\": \\\"$authority\\\"}}\"" | apply "$1" -f -
}

# watch_anew CONTEXT NAMESPACE SECRET: Argo CD watches, and so prunes, only the kinds that it could list when it connected.
watch_anew() {
	lenient "$1" --namespace "$2" annotate --overwrite "secret/$3" "argocd.argoproj.io/refresh=$(date -u +%Y-%m-%dT%H:%M:%SZ)"
}
