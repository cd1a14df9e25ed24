package generate

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

type clusterSecret struct {
	APIVersion string      `json:"apiVersion"`
	Kind       string      `json:"kind"`
	Metadata   metadata    `json:"metadata"`
	Type       string      `json:"type"`
	StringData clusterData `json:"stringData"`
}

type clusterData struct {
	Name   string `json:"name"`
	Server string `json:"server"`
	Config string `json:"config"`
}

type clusterConfig struct {
	AWS         *fleet.AWS  `json:"awsAuthConfig,omitempty"`
	BearerToken string      `json:"bearerToken,omitempty"`
	Exec        *fleet.Exec `json:"execProviderConfig,omitempty"`
	TLS         struct {
		CAData   string `json:"caData,omitempty"`
		Insecure bool   `json:"insecure"`
	} `json:"tlsClientConfig"`
}

type externalSecretSpec struct {
	RefreshInterval string `json:"refreshInterval"`
	SecretStoreRef  struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"secretStoreRef"`
	Target struct {
		Name     string `json:"name"`
		Template struct {
			Metadata metadata    `json:"metadata"`
			Data     clusterData `json:"data"`
		} `json:"template"`
	} `json:"target"`
	Data [1]struct {
		SecretKey string `json:"secretKey"`
		RemoteRef struct {
			Key string `json:"key"`
		} `json:"remoteRef"`
	} `json:"data"`
}

// registration returns the object that registers a cluster with its hub, or nil.
func (g *Generator) registration(cluster *fleet.ClusterSpec) *model.Object {
	register := cluster.Register
	if register == nil {
		return nil
	}
	labels := map[string]string{}
	maps.Copy(labels, cluster.Labels)
	labels[argo.SecretTypeLabel] = "cluster"
	meta := metadata{
		Name:        "cluster-" + cluster.Name,
		Namespace:   cluster.ArgoNamespace,
		Annotations: map[string]string{argo.WaveAnnotation: strconv.Itoa(registrationWave)},
	}
	data := clusterData{Name: cluster.Name, Server: cluster.Server, Config: configOf(cluster)}
	var draft any
	if external := register.ExternalSecret; external != nil {
		spec := externalSecretSpec{RefreshInterval: "1h"}
		spec.SecretStoreRef.Kind = "ClusterSecretStore"
		spec.SecretStoreRef.Name = external.Store
		spec.Target.Name = meta.Name
		spec.Target.Template.Metadata.Labels = labels
		spec.Target.Template.Data = data
		spec.Data[0].SecretKey = "token"
		spec.Data[0].RemoteRef.Key = external.Key
		draft = object[externalSecretSpec]{
			APIVersion: "external-secrets.io/v1",
			Kind:       "ExternalSecret",
			Metadata:   meta,
			Spec:       spec,
		}
	} else {
		meta.Labels = labels
		draft = clusterSecret{APIVersion: "v1", Kind: "Secret", Metadata: meta, Type: "Opaque", StringData: data}
	}
	body, _ := manifest.Plain(draft)
	return g.newObject(body, cluster.Origin)
}

func configOf(cluster *fleet.ClusterSpec) string {
	register := cluster.Register
	var config clusterConfig
	config.TLS.CAData = register.CAData
	switch {
	case register.AWS != nil:
		config.AWS = new(*register.AWS)
		config.AWS.ClusterName = cmp.Or(config.AWS.ClusterName, cluster.Name)
	case register.Exec != nil:
		config.Exec = new(*register.Exec)
		config.Exec.APIVersion = cmp.Or(config.Exec.APIVersion, "client.authentication.k8s.io/v1beta1")
	case register.ExternalSecret != nil:
		config.BearerToken = "{{ .token | trim }}"
	}
	text, _ := json.MarshalIndent(config, "", "  ")
	return string(text) + "\n"
}

func registrationOrigin(cluster *fleet.ClusterSpec) model.Origin {
	return model.Origin{Locate: func(path model.Path) model.Position {
		if strings.HasPrefix(path.String(), "metadata.labels") {
			return cluster.Origin.At(path[1:]...)
		}
		return cluster.Origin.At("register")
	}}
}
