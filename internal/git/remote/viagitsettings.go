package remote

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/git/program"
)

// loginHelper is a credential helper that answers from the environment.
const loginHelper = `!f() { test "$1" != get || ` +
	`printf 'username=%s\npassword=%s\n' "$GARBOARD_LOGIN" "$GARBOARD_PASSWORD"; }; f`

// settings returns the user's, and then the route's. url is the route's own, or one that it was redirected to.
func (v *viaGit) settings(url string) program.Settings {
	ownURL, origin := splitLogin(v.url)
	settings := v.git.Settings.ForScratch()
	set := func(key, value string) { settings = append(settings, program.Setting{Key: key, Value: value}) }

	set("remote."+remoteName+".url", url)
	for _, setting := range v.git.Settings {
		name, ok := setting.Is("remote", "proxy")
		if ok && Same(v.git.Settings.Get("remote."+name+".url"), ownURL) {
			set("remote."+remoteName+".proxy", setting.Value)
		}
	}
	if strings.HasPrefix(url, "https:") && !v.git.Settings.Rewrites(url) {
		set("protocol.http.allow", "never") // no redirect may drop TLS
	}
	if v.user != "" {
		set("credential."+origin+".username", v.user)
	}
	if v.login != nil {
		settings = slices.DeleteFunc(settings, isLoginHeader)
		// The empty value drops the user's helpers, which would store the login.
		set("credential."+origin+".helper", "")
		set("credential."+origin+".helper", loginHelper)
		// The login also goes in a header, since not every server asks for one.
		if _, reached := splitLogin(url); reached == origin {
			set("http."+url+".extraheader", "Authorization: Basic "+basicCredential(v.login))
		}
	}

	// git would send a header that is meant for one URL on to wherever it is redirected.
	for _, setting := range settings {
		if scope, isHeader := setting.Is("http", "extraheader"); isHeader && scope != "" {
			set("http."+scope+".followredirects", "false")
		}
	}
	return settings
}

func isLoginHeader(setting program.Setting) bool {
	_, isHeader := setting.Is("http", "extraheader")
	return isHeader && strings.HasPrefix(strings.ToLower(setting.Value), "authorization:")
}

func (v *viaGit) environment() []string {
	var environment []string
	if v.login != nil {
		environment = []string{"GARBOARD_LOGIN=" + v.login.Username, "GARBOARD_PASSWORD=" + v.login.Password}
	}
	if command := v.sshCommand(); command != "" {
		environment = append(environment, "GIT_SSH_COMMAND="+command)
	}
	return environment
}

// sshProgram matches the first word of a command, quoted or not, if that is ssh.
var sshProgram = regexp.MustCompile(`^((?:[^\s"'=]*/)?ssh|"(?:[^"]*/)?ssh"|'(?:[^']*/)?ssh')(?:\s|$)`)

// sshCommand adds garboard's key and known hosts to the user's command. It is empty if git's own choice stands.
func (v *viaGit) sshCommand() string {
	var options string
	if key := v.options.Credentials.SSHKey; key != "" {
		// An agent's key or a shared connection would sign in as someone else.
		options += " -o IdentitiesOnly=yes -o IdentityAgent=none -o ControlPath=none"
		options += " -o " + shellQuote("IdentityFile="+sshPath(key))
	}
	if files := filepath.SplitList(os.Getenv("SSH_KNOWN_HOSTS")); len(files) > 0 {
		for i, file := range files {
			files[i] = sshPath(file)
		}
		options += " -o " + shellQuote("UserKnownHostsFile="+strings.Join(files, " "))
	}

	command := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), v.git.Settings.Get("core.sshcommand"))
	switch executable := os.Getenv("GIT_SSH"); {
	case command != "":
		// ssh prefers what comes first. Another program may want its own arguments first.
		if ssh := sshProgram.FindStringSubmatch(command); ssh != nil {
			return ssh[1] + options + command[len(ssh[1]):]
		}
		return command + options
	case executable == "":
		return "ssh -o BatchMode=yes" + options
	case options != "":
		return shellQuote(executable) + options
	}
	return ""
}

// sshPath writes a path as ssh_config wants it.
func sshPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return `"` + strings.NewReplacer("%", "%%", `"`, `\"`).Replace(filepath.ToSlash(path)) + `"`
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
