package engine

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// noise returns bytes that are the same in every run but differ from call to
// call. The first variant changes both hex digits of every byte.
func (c Call) noise(count, variants int) (noise []byte, variant int) {
	variant, calls := c.record(c.id(), Randomness, variants)
	noise = make([]byte, count)
	_, _ = rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, c.id(), calls))).Read(noise)
	for i := range noise {
		noise[i] += byte(variant) * 0x11
	}
	return noise, variant
}

// draw returns random text. Its variants include the lowest and the highest, for a condition to see.
func (c Call) draw(count int, alphabet string) (string, error) {
	if err := c.frame.run.spendTimes(count, 1); err != nil || count <= 0 {
		return "", err
	}
	const lowest, highest = 2, 3
	text, variant := c.noise(count, highest)
	for i := range text {
		switch variant {
		case lowest:
			text[i] = alphabet[0]
		case highest:
			text[i] = alphabet[len(alphabet)-1]
		default:
			text[i] = alphabet[int(text[i])%len(alphabet)]
		}
	}
	return string(text), nil
}

// RandAlpha stands in for sprig's randAlpha.
func (c Call) RandAlpha(count int) (string, error) { return c.draw(count, letters) }

// RandAlphaNum stands in for sprig's randAlphaNum.
func (c Call) RandAlphaNum(count int) (string, error) { return c.draw(count, digits+letters) }

// RandAscii stands in for sprig's randAscii, without the characters that could break YAML.
func (c Call) RandAscii(count int) (string, error) { //nolint:staticcheck // named after the function
	return c.draw(count, letters)
}

// RandNumeric stands in for sprig's randNumeric.
func (c Call) RandNumeric(count int) (string, error) { return c.draw(count, digits) }

// RandBytes stands in for sprig's randBytes.
func (c Call) RandBytes(count int) (string, error) {
	text, err := c.RandAlphaNum(count)
	return base64.StdEncoding.EncodeToString([]byte(text)), err
}

// RandInt stands in for sprig's randInt. It tries both ends, the middle, and the first few numbers.
func (c Call) RandInt(low, high int) (int, error) {
	span := high - low
	if span <= 0 {
		return 0, errors.New("the second number must be greater than the first")
	}
	const limit = 12
	switch variant := c.variant(Randomness, min(span-1, limit)); {
	case variant == 0:
		return low, nil
	case variant == 1:
		return high - 1, nil
	case variant == limit && span > limit+1:
		return low + span/2, nil
	default:
		return low + variant - 1, nil
	}
}

// Shuffle stands in for sprig's shuffle.
func (c Call) Shuffle(text string) string { return string(reorder(c, Randomness, []rune(text))) }

// Uuidv4 stands in for sprig's uuidv4.
func (c Call) Uuidv4() string {
	id, _ := c.noise(16, 1)
	id[6] = id[6]&0x0f | 0x40 // version 4
	id[8] = id[8]&0x3f | 0x80 // the variant of RFC 4122
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// Bcrypt stands in for sprig's bcrypt. The result has the form of a hash, but no password matches it.
func (c Call) Bcrypt(string) (string, error) {
	hash, err := c.RandAlphaNum(53)
	return "$2a$10$" + hash, err
}

// Htpasswd stands in for sprig's htpasswd.
func (c Call) Htpasswd(user, password string) (string, error) {
	if strings.Contains(user, ":") {
		return "invalid username: " + user, nil
	}
	hash, err := c.Bcrypt(password)
	return user + ":" + hash, err
}
