// Package githubapp signs the proof that a GitHub App exchanges for an installation's token.
package githubapp

import (
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Sign returns the JSON Web Token of the app with this ID and private key.
func Sign(id, privateKey string, now time.Time) (string, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(privateKey))
	if err != nil {
		return "", errors.New("githubAppPrivateKey is no RSA private key in PEM form")
	}
	// GitHub takes at most ten minutes, and advises dating back by one against clock drift.
	return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    id,
		IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(key)
}
