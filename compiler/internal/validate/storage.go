package validate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

func checkConfigMap(root place, config *corev1.ConfigMap) {
	size := checkData(root.child("data"), config.Data)
	size += checkData(root.child("binaryData"), config.BinaryData)
	checkSize(root, size)
	for key := range config.BinaryData {
		if _, repeated := config.Data[key]; repeated {
			root.child("binaryData", key).fail("is also a key of data")
		}
	}
}

// checkData checks the keys of a ConfigMap or Secret, and returns the size of the values.
func checkData[T string | []byte](p place, data map[string]T) (size int) {
	for key, value := range data {
		p.child(key).matches(dataKey, key)
		size += len(value)
	}
	return size
}

func checkSize(root place, size int) {
	if size > corev1.MaxSecretSize {
		root.child("data").fail("holds %d bytes; the limit is %d", size, corev1.MaxSecretSize)
	}
}

func checkSecret(root place, secret *corev1.Secret) {
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	for key, value := range secret.StringData {
		data[key] = []byte(value)
	}
	size := 0
	for value := range maps.Values(data) {
		size += len(value)
	}
	checkSize(root, size)
	checkData(root.child("data"), secret.Data)
	checkData(root.child("stringData"), secret.StringData)

	has := func(key string) bool {
		_, ok := data[key]
		return ok
	}
	need := func(present bool, what string) {
		if !present {
			root.child("type").fail("a Secret of this type needs %s", what)
		}
	}
	switch secret.Type {
	case corev1.SecretTypeTLS:
		need(has(corev1.TLSCertKey) && has(corev1.TLSPrivateKeyKey), "the keys tls.crt and tls.key")
	case corev1.SecretTypeBasicAuth:
		need(has(corev1.BasicAuthUsernameKey) || has(corev1.BasicAuthPasswordKey), "the key username or password")
	case corev1.SecretTypeSSHAuth:
		need(len(data[corev1.SSHAuthPrivateKey]) > 0, "the key ssh-privatekey")
	case corev1.SecretTypeDockerConfigJson:
		need(json.Valid(data[corev1.DockerConfigJsonKey]), "JSON under the key .dockerconfigjson")
	case corev1.SecretTypeDockercfg:
		need(json.Valid(data[corev1.DockerConfigKey]), "JSON under the key .dockercfg")
	case corev1.SecretTypeServiceAccountToken:
		need(secret.Annotations[corev1.ServiceAccountNameKey] != "", "the annotation "+corev1.ServiceAccountNameKey)
	}
}

func checkClaim(p place, spec *corev1.PersistentVolumeClaimSpec) {
	checkAccess(p, spec.AccessModes, spec.VolumeMode)
	checkCapacity(p.child("resources", "requests"), spec.Resources.Requests)
	checkSelector(p.child("selector"), spec.Selector)
	if spec.StorageClassName != nil {
		p.child("storageClassName").optional(dnsName, *spec.StorageClassName)
	}
}

func checkPersistentVolume(p place, spec *corev1.PersistentVolumeSpec) {
	checkAccess(p, spec.AccessModes, spec.VolumeMode)
	checkCapacity(p.child("capacity"), spec.Capacity)
	reclaimPolicy := spec.PersistentVolumeReclaimPolicy
	defaultOr(p.child("persistentVolumeReclaimPolicy"), reclaimPolicy, "Retain", "Delete", "Recycle")
	p.child("storageClassName").optional(dnsName, spec.StorageClassName)
	if !p.atMostOne(spec.PersistentVolumeSource) && !p.hasMisspeltChild() {
		p.fail("needs a source, such as csi, nfs or local")
	}
	if spec.HostPath != nil {
		checkHostPath(p.child("hostPath"), spec.HostPath)
	}
	if spec.Local != nil {
		p.child("nodeAffinity").require(spec.NodeAffinity != nil)
	}
	if spec.CSI != nil {
		p.child("csi", "driver").required(dnsName, strings.ToLower(spec.CSI.Driver))
		p.child("csi", "volumeHandle").require(spec.CSI.VolumeHandle != "")
	}
}

func checkAccess(p place, modes []corev1.PersistentVolumeAccessMode, volumeMode *corev1.PersistentVolumeMode) {
	unsetOr(p.child("volumeMode"), volumeMode, "Filesystem", "Block")
	p.child("accessModes").require(len(modes) > 0)
	for i, mode := range modes {
		oneOf(p.item("accessModes", i), mode, "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
		if mode != corev1.ReadWriteOncePod && slices.Contains(modes, corev1.ReadWriteOncePod) {
			p.item("accessModes", i).fail("cannot be combined with ReadWriteOncePod")
		}
	}
}

func checkCapacity(p place, resources corev1.ResourceList) {
	size, isSet := resources[corev1.ResourceStorage]
	if p.child("storage").require(isSet) && size.Sign() <= 0 {
		p.child("storage").fail("must be greater than 0")
	}
}

func checkStorageClass(root place, class *storagev1.StorageClass) {
	root.child("provisioner").required(qualifiedName, strings.ToLower(class.Provisioner))
	if class.ReclaimPolicy != nil {
		defaultOr(root.child("reclaimPolicy"), *class.ReclaimPolicy, "Delete", "Retain")
	}
	unsetOr(root.child("volumeBindingMode"), class.VolumeBindingMode, "Immediate", "WaitForFirstConsumer")
}
