package signkey

import (
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// Other writers wait while a signature is made.
const agentWait = 10 * time.Second

// An agentKey is held by the user's ssh-agent.
type agentKey struct {
	public ed25519.PublicKey
	file   string
}

func (k agentKey) Public() crypto.PublicKey { return k.public }

func (k agentKey) Sign(_ io.Reader, message []byte, _ crypto.SignerOpts) ([]byte, error) {
	sig, err := k.ask(message)
	if err != nil {
		return nil, fmt.Errorf("%s is locked or only a public key, so ssh-agent must hold it (%w); add the private key with ssh-add", k.file, err)
	}
	return sig, nil
}

func (k agentKey) ask(message []byte) ([]byte, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil, errors.New("SSH_AUTH_SOCK is not set")
	}
	public, err := ssh.NewPublicKey(k.public)
	if err != nil {
		return nil, err
	}
	conn, err := net.DialTimeout("unix", socket, agentWait)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(agentWait)); err != nil {
		return nil, err
	}
	sig, err := agent.NewClient(conn).Sign(public, message)
	if err != nil {
		return nil, err
	}
	// A wrong signature in the chain would stop every writer.
	if !ed25519.Verify(k.public, message, sig.Blob) {
		return nil, errors.New("its signature is wrong")
	}
	return sig.Blob, nil
}
