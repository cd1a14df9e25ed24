package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// checkVolumes returns the names of a pod's volumes.
func checkVolumes(p place, volumes []corev1.Volume, claims []string) nameSet {
	names := nameSet{}
	for _, claim := range claims {
		names[claim] = true
	}
	for i, volume := range volumes {
		if slices.Contains(claims, volume.Name) {
			continue // The claim takes its place.
		}
		at := p.item("volumes", i)
		at.child("name").required(dnsLabel, volume.Name)
		names.add(at.child("name"), volume.Name)
		// A volume with no source is an emptyDir.
		at.atMostOne(volume.VolumeSource)
		checkVolumeSource(at, &volume.VolumeSource)
	}
	return names
}

func checkVolumeSource(p place, source *corev1.VolumeSource) {
	switch {
	case source.ConfigMap != nil:
		p.child("configMap", "name").require(source.ConfigMap.Name != "")
		checkFiles(p.child("configMap"), source.ConfigMap.Items, source.ConfigMap.DefaultMode)
	case source.Secret != nil:
		p.child("secret", "secretName").require(source.Secret.SecretName != "")
		checkFiles(p.child("secret"), source.Secret.Items, source.Secret.DefaultMode)
	case source.DownwardAPI != nil:
		checkMode(p.child("downwardAPI", "defaultMode"), source.DownwardAPI.DefaultMode)
		checkDownwardFiles(p.child("downwardAPI"), source.DownwardAPI.Items)
	case source.Projected != nil:
		checkMode(p.child("projected", "defaultMode"), source.Projected.DefaultMode)
		for i, projection := range source.Projected.Sources {
			checkProjection(p.child("projected").item("sources", i), projection)
		}
	case source.PersistentVolumeClaim != nil:
		p.child("persistentVolumeClaim", "claimName").require(source.PersistentVolumeClaim.ClaimName != "")
	case source.EmptyDir != nil:
		if limit := source.EmptyDir.SizeLimit; limit != nil && limit.Sign() < 0 {
			p.child("emptyDir", "sizeLimit").fail("cannot be negative")
		}
	case source.HostPath != nil:
		checkHostPath(p.child("hostPath"), source.HostPath)
	case source.NFS != nil:
		p.child("nfs", "server").require(source.NFS.Server != "")
		if at := p.child("nfs", "path"); at.require(source.NFS.Path != "") && !strings.HasPrefix(source.NFS.Path, "/") {
			at.fail("must be an absolute path")
		}
	case source.CSI != nil:
		p.child("csi", "driver").required(dnsName, strings.ToLower(source.CSI.Driver))
	case source.Ephemeral != nil:
		if at := p.child("ephemeral", "volumeClaimTemplate"); at.require(source.Ephemeral.VolumeClaimTemplate != nil) {
			checkClaim(at.child("spec"), &source.Ephemeral.VolumeClaimTemplate.Spec)
		}
	}
}

func checkHostPath(p place, source *corev1.HostPathVolumeSource) {
	p.child("path").require(source.Path != "")
	p.child("path").noParentSteps(source.Path)
	if source.Type != nil {
		defaultOr(p.child("type"), *source.Type,
			"Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
	}
}

func checkProjection(p place, projection corev1.VolumeProjection) {
	p.atMostOne(projection)
	switch {
	case projection.ConfigMap != nil:
		p.child("configMap", "name").require(projection.ConfigMap.Name != "")
		checkFiles(p.child("configMap"), projection.ConfigMap.Items, nil)
	case projection.Secret != nil:
		p.child("secret", "name").require(projection.Secret.Name != "")
		checkFiles(p.child("secret"), projection.Secret.Items, nil)
	case projection.DownwardAPI != nil:
		checkDownwardFiles(p.child("downwardAPI"), projection.DownwardAPI.Items)
	case projection.ServiceAccountToken != nil:
		token := projection.ServiceAccountToken
		p.child("serviceAccountToken", "path").require(token.Path != "")
		between(p.child("serviceAccountToken", "expirationSeconds"), token.ExpirationSeconds, 600, 1<<32)
	}
}

func checkFiles(p place, items []corev1.KeyToPath, defaultMode *int32) {
	checkMode(p.child("defaultMode"), defaultMode)
	for i, item := range items {
		p.item("items", i).child("key").require(item.Key != "")
		checkFile(p.item("items", i), item.Path, item.Mode)
	}
}

func checkDownwardFiles(p place, items []corev1.DownwardAPIVolumeFile) {
	for i, item := range items {
		at := p.item("items", i)
		checkFile(at, item.Path, item.Mode)
		if (item.FieldRef == nil) == (item.ResourceFieldRef == nil) && !at.hasMisspeltChild() {
			at.fail("needs exactly one of fieldRef or resourceFieldRef")
		}
		checkFieldRef(at.child("fieldRef"), item.FieldRef,
			"metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
		checkResourceRef(at.child("resourceFieldRef"), item.ResourceFieldRef)
		if item.ResourceFieldRef != nil {
			at.child("resourceFieldRef", "containerName").require(item.ResourceFieldRef.ContainerName != "")
		}
	}
}

func checkFile(p place, path string, mode *int32) {
	p.child("path").require(path != "")
	p.child("path").relativePath(path)
	checkMode(p.child("mode"), mode)
}

func checkMode(p place, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		const hint = "write an octal mode with a leading zero, as in 0644"
		p.failWithHint(hint, "must be from 0 to 0777 (511), not %d", *mode)
	}
}
