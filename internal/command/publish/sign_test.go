package publish_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

const passphrase = "open sesame"

func publishSigned(t *testing.T, key []byte, committer publish.Identity) (root string) {
	t.Helper()
	_, err := publish.NewSigner(key, "wrong")
	equal(t, "its passphrase is missing or wrong; set GARBOARD_SIGN_PASSPHRASE", err.Error())
	root = newFleet(t)
	o := current(t, root)
	o.Author = publish.Identity{Name: "ci", Email: "ci@example.com"}
	o.Committer = committer
	o.Signer, err = publish.NewSigner(key, passphrase)
	if err != nil {
		t.Fatal(err)
	}
	run(t, o, publish.Published)
	gittest.Fsck(t, root)
	equal(t, "ci@example.com bot@example.com", gittest.Git(t, root, "log", "--format=%ae %ce", "hydrated"))
	return root
}

func TestGitVerifiesSSHSignatures(t *testing.T) {
	for _, kind := range [][]string{{"-t", "ed25519"}, {"-t", "rsa", "-b", "2048"}, {"-t", "ecdsa"}} {
		file := filepath.Join(t.TempDir(), "key")
		args := append([]string{"-q", "-a", "1", "-N", passphrase, "-f", file}, kind...)
		if output, err := exec.Command(testenv.Program(t, "ssh-keygen"), args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		private, _ := os.ReadFile(file)
		public, _ := os.ReadFile(file + ".pub")
		testenv.Write(t, file+".allowed", "bot@example.com "+string(public))
		allowed := "gpg.ssh.allowedSignersFile=" + file + ".allowed"
		root := publishSigned(t, private, publish.Identity{Email: "bot@example.com"})
		gittest.Git(t, root, "-c", allowed, "verify-commit", "hydrated")

		_, err := publish.NewSigner(public, "")
		equal(t, "it is not an armored OpenPGP private key or an SSH private key", err.Error())
	}
}

func TestGitVerifiesOpenPGPSignatures(t *testing.T) {
	gpg := testenv.Program(t, "gpg")
	entity, err := openpgp.NewEntity("bot", "", "bot@example.com", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	if err != nil {
		t.Fatal(err)
	}
	var public, private strings.Builder
	armored, _ := armor.Encode(&private, openpgp.PrivateKeyType, nil)
	for _, err := range []error{
		entity.Serialize(&public),
		entity.EncryptPrivateKeys([]byte(passphrase), nil),
		entity.SerializePrivateWithoutSigning(armored, nil),
		armored.Close(),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GNUPGHOME", t.TempDir())
	command := exec.Command(gpg, "--batch", "--no-autostart", "--import")
	command.Stdin = strings.NewReader(public.String())
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	// The key says who commits.
	gittest.Git(t, publishSigned(t, []byte(private.String()), publish.Identity{}), "verify-commit", "hydrated")

	o := current(t, newFleet(t))
	o.Signer, _ = publish.NewSigner([]byte(private.String()), passphrase)
	o.Committer.Email = "other@example.com"
	run(t, o, publish.Published, unverified+"other@example.com")
}

const unverified = "unverified-commit: a git host cannot verify the signature, " +
	"since the key does not belong to the committer "

func TestASignatureNeedsAnAddress(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	file, _ := gittest.NewKey(t)
	key, _ := os.ReadFile(file)
	o := current(t, newFleet(t))
	o.Signer, _ = publish.NewSigner(key, "")
	run(t, o, publish.Published, unverified+"garboard@localhost")
}
