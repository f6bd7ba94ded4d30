package manifest

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// ReadSecrets returns the Secrets of a file as an API server would hold them.
// Objects of other kinds are passed over, but a file with no Secret is an error.
func ReadSecrets(file string, data []byte) ([]corev1.Secret, error) {
	items, err := readItems(file, data)
	if err != nil {
		return nil, err
	}
	var secrets []corev1.Secret
	for _, object := range items {
		if object.GetAPIVersion() != "v1" || object.GetKind() != "Secret" {
			continue
		}
		var secret corev1.Secret
		if err := object.decode(&secret); err != nil {
			return nil, err
		}
		MoveStringData(&secret)
		secrets = append(secrets, secret)
	}
	if len(secrets) == 0 {
		return nil, fmt.Errorf("%s: holds no Secret", file)
	}
	return secrets, nil
}

// MoveStringData lays a Secret's stringData over its data, as an API server does.
func MoveStringData(secret *corev1.Secret) {
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, value := range secret.StringData {
		secret.Data[key] = []byte(value)
	}
	secret.StringData = nil
}
