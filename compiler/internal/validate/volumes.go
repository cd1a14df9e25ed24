package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// checkVolumes returns the names of a pod's volumes.
func checkVolumes(p place, volumes []corev1.Volume, claims []string) seen {
	names := seen{}
	for _, claim := range claims {
		names[claim] = true
	}
	for i, volume := range volumes {
		if slices.Contains(claims, volume.Name) {
			continue // The claim takes its place.
		}
		at := p.item("volumes", i)
		at.at("name").required(dnsLabel, volume.Name)
		names.add(at.at("name"), volume.Name)
		// A volume with no source is an emptyDir.
		at.atMostOne(volume.VolumeSource)
		checkVolumeSource(at, &volume.VolumeSource)
	}
	return names
}

func checkVolumeSource(p place, source *corev1.VolumeSource) {
	switch {
	case source.ConfigMap != nil:
		p.at("configMap", "name").require(source.ConfigMap.Name != "")
		checkFiles(p.at("configMap"), source.ConfigMap.Items, source.ConfigMap.DefaultMode)
	case source.Secret != nil:
		p.at("secret", "secretName").require(source.Secret.SecretName != "")
		checkFiles(p.at("secret"), source.Secret.Items, source.Secret.DefaultMode)
	case source.DownwardAPI != nil:
		checkMode(p.at("downwardAPI", "defaultMode"), source.DownwardAPI.DefaultMode)
		checkDownwardFiles(p.at("downwardAPI"), source.DownwardAPI.Items)
	case source.Projected != nil:
		checkMode(p.at("projected", "defaultMode"), source.Projected.DefaultMode)
		for i, projection := range source.Projected.Sources {
			checkProjection(p.at("projected").item("sources", i), projection)
		}
	case source.PersistentVolumeClaim != nil:
		p.at("persistentVolumeClaim", "claimName").require(source.PersistentVolumeClaim.ClaimName != "")
	case source.EmptyDir != nil:
		if limit := source.EmptyDir.SizeLimit; limit != nil && limit.Sign() < 0 {
			p.at("emptyDir", "sizeLimit").fail("cannot be negative")
		}
	case source.HostPath != nil:
		checkHostPath(p.at("hostPath"), source.HostPath)
	case source.NFS != nil:
		p.at("nfs", "server").require(source.NFS.Server != "")
		if at := p.at("nfs", "path"); at.require(source.NFS.Path != "") && !strings.HasPrefix(source.NFS.Path, "/") {
			at.fail("must be an absolute path")
		}
	case source.CSI != nil:
		p.at("csi", "driver").required(dnsName, strings.ToLower(source.CSI.Driver))
	case source.Ephemeral != nil:
		if at := p.at("ephemeral", "volumeClaimTemplate"); at.require(source.Ephemeral.VolumeClaimTemplate != nil) {
			checkClaim(at.at("spec"), &source.Ephemeral.VolumeClaimTemplate.Spec)
		}
	}
}

func checkHostPath(p place, source *corev1.HostPathVolumeSource) {
	p.at("path").require(source.Path != "")
	p.at("path").noParentSteps(source.Path)
	if source.Type != nil {
		defaultOr(p.at("type"), *source.Type, "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
	}
}

func checkProjection(p place, projection corev1.VolumeProjection) {
	p.atMostOne(projection)
	switch {
	case projection.ConfigMap != nil:
		p.at("configMap", "name").require(projection.ConfigMap.Name != "")
		checkFiles(p.at("configMap"), projection.ConfigMap.Items, nil)
	case projection.Secret != nil:
		p.at("secret", "name").require(projection.Secret.Name != "")
		checkFiles(p.at("secret"), projection.Secret.Items, nil)
	case projection.DownwardAPI != nil:
		checkDownwardFiles(p.at("downwardAPI"), projection.DownwardAPI.Items)
	case projection.ServiceAccountToken != nil:
		p.at("serviceAccountToken", "path").require(projection.ServiceAccountToken.Path != "")
		between(p.at("serviceAccountToken", "expirationSeconds"), projection.ServiceAccountToken.ExpirationSeconds, 600, 1<<32)
	}
}

func checkFiles(p place, items []corev1.KeyToPath, defaultMode *int32) {
	checkMode(p.at("defaultMode"), defaultMode)
	for i, item := range items {
		p.item("items", i).at("key").require(item.Key != "")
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
		checkFieldRef(at.at("fieldRef"), item.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
		checkResourceRef(at.at("resourceFieldRef"), item.ResourceFieldRef)
		if item.ResourceFieldRef != nil {
			at.at("resourceFieldRef", "containerName").require(item.ResourceFieldRef.ContainerName != "")
		}
	}
}

func checkFile(p place, path string, mode *int32) {
	p.at("path").require(path != "")
	p.at("path").relativePath(path)
	checkMode(p.at("mode"), mode)
}

func checkMode(p place, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		p.failWithHint("write an octal mode with a leading zero, as in 0644", "must be from 0 to 0777 (511), not %d", *mode)
	}
}
