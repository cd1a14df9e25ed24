package engine

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"slices"
)

// Certificate has the fields of sprig's. The stand-ins parse, but sign
// themselves, and use Ed25519 whatever was asked for: it costs next to nothing.
type Certificate struct{ Cert, Key string }

func privateKey(seed []byte) (ed25519.PrivateKey, string, error) {
	key := ed25519.NewKeyFromSeed(seed)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return key, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), err
}

// certificate reports givenKey as its key, if there is one.
func (c Call) certificate(name string, days int, givenKey string) (Certificate, error) {
	seed, _ := c.noise(ed25519.SeedSize, 1)
	made, err := c.frame.run.Memory.certificate(certificateRequest{string(seed), name, days})
	made.Key = cmp.Or(givenKey, made.Key)
	return made, err
}

type certificateRequest struct {
	seed, name string
	days       int
}

func (r certificateRequest) sign() (Certificate, error) {
	key, keyText, err := privateKey([]byte(r.seed))
	if err != nil {
		return Certificate{}, err
	}
	const maxDays = 365_000
	start := instant(0)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		Subject:      pkix.Name{CommonName: r.name},
		NotBefore:    start,
		NotAfter:     start.AddDate(0, 0, min(r.days, maxDays)),
	}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	return Certificate{string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), keyText}, err
}

// GenPrivateKey stands in for sprig's genPrivateKey.
func (c Call) GenPrivateKey(kind string) (string, error) {
	if !slices.Contains([]string{"", "rsa", "dsa", "ecdsa", "ed25519"}, kind) {
		return "Unknown type " + kind, nil
	}
	seed, _ := c.noise(ed25519.SeedSize, 1)
	_, text, err := privateKey(seed)
	return text, err
}

// GenCA stands in for sprig's genCA.
func (c Call) GenCA(name string, days int) (Certificate, error) { return c.certificate(name, days, "") }

// GenCAWithKey stands in for sprig's genCAWithKey.
func (c Call) GenCAWithKey(name string, days int, key string) (Certificate, error) {
	return c.certificate(name, days, key)
}

// GenSelfSignedCert stands in for sprig's genSelfSignedCert.
func (c Call) GenSelfSignedCert(name string, _, _ []any, days int) (Certificate, error) {
	return c.certificate(name, days, "")
}

// GenSelfSignedCertWithKey stands in for sprig's genSelfSignedCertWithKey.
func (c Call) GenSelfSignedCertWithKey(name string, _, _ []any, days int, key string) (Certificate, error) {
	return c.certificate(name, days, key)
}

// GenSignedCert stands in for sprig's genSignedCert.
func (c Call) GenSignedCert(name string, _, _ []any, days int, _ any) (Certificate, error) {
	return c.certificate(name, days, "")
}

// GenSignedCertWithKey stands in for sprig's genSignedCertWithKey.
func (c Call) GenSignedCertWithKey(name string, _, _ []any, days int, _ any, key string) (Certificate, error) {
	return c.certificate(name, days, key)
}

// EncryptAES stands in for sprig's encryptAES. decryptAES can read the result.
func (c Call) EncryptAES(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	var key [32]byte
	copy(key[:], password)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	vector, _ := c.noise(aes.BlockSize, 1)
	padding := aes.BlockSize - len(text)%aes.BlockSize
	body := append([]byte(text), bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, vector).CryptBlocks(body, body)
	return base64.StdEncoding.EncodeToString(slices.Concat(vector, body)), nil
}
