package mask

import (
	"regexp"
	"strings"
)

// A shape is a pattern whose first group is a secret. The hint is a lower-case
// part of every match, which spares most text the pattern.
type shape struct {
	hint    string
	pattern *regexp.Regexp
}

const (
	// argument is one word of a command, quoted or not.
	argument = `("[^"\n]*"|'[^'\n]*'|[^\s"'\\-][^\s"]*)`
	// notADigest tells the @ that ends a password from the one in an image's name.
	notADigest = `(?:[^s]|s[^h]|sh[^a]|sha\D|$)`
)

// option is the argument that follows a flag of a command, whose name starts with command.
func option(command, flag string) shape {
	return shape{command, regexp.MustCompile(`\b` + command + `[^\n|;&]*? ` + flag + argument)}
}

// piped is what echo or printf hands to a command that reads a password.
func piped(reader string) shape {
	return shape{reader, regexp.MustCompile(`\b(?:echo|printf)(?: +-[ne]+)* +([^\n|]*[^\s|]) *\|[^\n|]*` + reader)}
}

var shapes = []shape{
	{"private key", regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:\\+n)?(.*?)(?:(?:\\+n)?-----END |\z)`)},

	// URLs. A password that is not escaped may hold a slash, and may start like a port.
	{"@", regexp.MustCompile(`://[^\s/:"\[]*:(\d*[^\d\s"\\,\]][^\s"\\]*)@` + notADigest)},
	{"@", regexp.MustCompile(`://[^\s/:"\[]*:([^\s/"]+)@`)},
	{"@", regexp.MustCompile(`://([^\s/:"@]{16,})@`)},
	{"@", regexp.MustCompile(`(?i)(?:proxy[\\"']*\s*[=:]\s*[\\"']*|iscsi:)[^\s/:@"]+:([^\s/"][^\s"]*)@`)},
	{"sig", regexp.MustCompile(`(?i)[?&;][\w-]*sig(?:nature)?=([^\s&"'\\]+)`)},
	{"key=", regexp.MustCompile(`(?i)[?&]key=([^\s&"'\\]+)`)},

	// Hashes and tokens.
	{"$", regexp.MustCompile(`(\$(?:1|2[abxy]|5|6|7|y|gy|apr1|argon2i?d?)\$[\w./$=,+]{8,})`)},
	{"grub.pbkdf2", regexp.MustCompile(`(grub\.pbkdf2\.[\w.]+)`)},
	{"eyj", regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
	{"sha256~", regexp.MustCompile(`(sha256~[\w-]{16,})`)},
	{"akia", regexp.MustCompile(`\b(AKIA[A-Z0-9]{16})\b`)},
	{"_", regexp.MustCompile(`\b((?:gh[pousr]|github_pat)_\w{20,})`)},
	{"bearer ", regexp.MustCompile(`\bBearer +([\w.~+/=-]{8,})`)},
	{"basic ", regexp.MustCompile(`(?i)authorization\W+basic +([\w+/=-]+)`)},
	{"machine ", regexp.MustCompile(`\bmachine +\S+\s+login +\S+\s+password +(\S+)`)},

	// Commands.
	{" -", regexp.MustCompile(`(?i) --?(?:[\w-]*(?:password|passwd|passphrase|token|creds|(?:api|activation|access|secret|auth)-?key)` +
		`|(?:store|key|src|dest)?pass|(?:client-)?secret) +` + argument)},
	{" -", regexp.MustCompile(`\b(?:curl|wget)\b[^\n]*? (?:-[uU] ?|--user[ =]|--proxy-user[ =])["']?[^\s:]+:([^\s"']+)`)},
	{"--from-literal", regexp.MustCompile(`--from-literal[ =]["']?[\w.-]+=([^\s"']+)`)},
	{"pass:", regexp.MustCompile(` ["']?pass:([^\s"']+)`)},
	{"smbclient", regexp.MustCompile(`\bsmbclient\b[^\n]*? (?:-U ?|--user[ =])["']?[^\s%]+%([^\s"']+)`)},
	{"htpasswd", regexp.MustCompile(`\bhtpasswd(?: +-\w+)* +-\w*b[^\n|;&>]* ` + argument)},
	{"chpasswd", regexp.MustCompile(`\bchpasswd[^\n|;&]*<<< *` + argument)},
	option("login", "-p *"),
	option("sshpass", "-p *"),
	option("mysql", "-p"),
	option("mariadb", "-p"),
	option("mongo", "-p *"),
	option("useradd", "-p *"),
	option("usermod", "-p *"),
	option("redis-cli", "-a +"),
	option("ipmitool", "-P *"),
	option("unzip", "-P *"),
	option("ldap", "-w +"),
	option("ipa-", "-w +"),
	option("snmp", "-[cA] +"),
	option("snmp", "-X +"),
	option("openssl", "-k +"),
	option("iscsiadm", `\S*password\S* +(?:-v|--value)[ =]+`),
	option("nmcli", `\S*(?:password|psk) +`),
	piped("passwd"),
	piped("password-stdin"),
	piped("cryptsetup"),
	piped("kinit"),
	piped("realm join"),
}

func byShape(s string) string {
	lower := strings.ToLower(s)
	for _, shape := range shapes {
		if strings.Contains(lower, shape.hint) {
			s = replaceGroup(s, shape.pattern, trimmedValue)
		}
	}
	return s
}
