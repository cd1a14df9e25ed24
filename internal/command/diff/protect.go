package diff

import (
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/manifest"
)

// operatorKinds lists, by API group, the custom resources that stand for a database, a bucket or a volume.
var operatorKinds = map[string][]string{
	"acid.zalan.do":                     {"postgresql"},
	"apps.foundationdb.org":             {"FoundationDBCluster"},
	"apps.kubeblocks.io":                {"Cluster"},
	"cassandra.datastax.com":            {"CassandraDatacenter"},
	"cdi.kubevirt.io":                   {"DataVolume"},
	"ceph.rook.io":                      {"CephBlockPool", "CephCluster", "CephFilesystem", "CephObjectStore"},
	"clickhouse.altinity.com":           {"ClickHouseInstallation"},
	"cluster.redpanda.com":              {"Redpanda", "Topic"},
	"cluster.x-k8s.io":                  {"Cluster"},
	"couchbase.com":                     {"CouchbaseBucket", "CouchbaseCluster"},
	"crdb.cockroachlabs.com":            {"CrdbCluster"},
	"databases.spotahome.com":           {"RedisFailover"},
	"dragonflydb.io":                    {"Dragonfly"},
	"elasticsearch.k8s.elastic.co":      {"Elasticsearch"},
	"jetstream.nats.io":                 {"KeyValue", "ObjectStore", "Stream"},
	"k8s.mariadb.com":                   {"Database", "MariaDB"},
	"k8ssandra.io":                      {"K8ssandraCluster"},
	"kafka.strimzi.io":                  {"Kafka", "KafkaNodePool", "KafkaTopic"},
	"kubedb.com":                        {"Elasticsearch", "MariaDB", "MongoDB", "MySQL", "Postgres", "Redis"},
	"kubevirt.io":                       {"VirtualMachine"},
	"longhorn.io":                       {"Volume"},
	"minio.min.io":                      {"Tenant"},
	"moco.cybozu.com":                   {"MySQLCluster"},
	"mongodb.com":                       {"MongoDB"},
	"mongodbcommunity.mongodb.com":      {"MongoDBCommunity"},
	"mysql.oracle.com":                  {"InnoDBCluster"},
	"objectbucket.io":                   {"ObjectBucket", "ObjectBucketClaim"},
	"objectstorage.k8s.io":              {"Bucket", "BucketClaim"},
	"opensearch.opster.io":              {"OpenSearchCluster"},
	"opensearch.org":                    {"OpenSearchCluster"},
	"pgv2.percona.com":                  {"PerconaPGCluster"},
	"pingcap.com":                       {"TidbCluster"},
	"planetscale.com":                   {"VitessCluster"},
	"postgres-operator.crunchydata.com": {"PostgresCluster"},
	"postgresql.cnpg.io":                {"Cluster", "Database"},
	"ps.percona.com":                    {"PerconaServerMySQL"},
	"psmdb.percona.com":                 {"PerconaServerMongoDB"},
	"pxc.percona.com":                   {"PerconaXtraDBCluster"},
	"rabbitmq.com":                      {"Queue", "RabbitmqCluster", "Vhost"},
	"redis.redis.opstreelabs.in":        {"Redis", "RedisCluster", "RedisReplication"},
	"scylla.scylladb.com":               {"ScyllaCluster"},
	"snapshot.storage.k8s.io":           {"VolumeSnapshot", "VolumeSnapshotContent"},
	"stackgres.io":                      {"SGCluster"},
}

// cloudProviders end the API groups of Crossplane's providers, and of AWS's, Google's and Azure's own operators.
// Each has a group for every service, such as s3.aws.upbound.io.
var cloudProviders = []string{
	".upbound.io", ".crossplane.io", ".services.k8s.aws", ".cnrm.cloud.google.com", ".azure.com",
}

// cloudKinds hold data in any service of those providers.
var cloudKinds = []string{
	"AlloyDBCluster", "BigQueryDataset", "BigQueryTable", "BigtableInstance", "Bucket", "CloudSQLInstance",
	"ComputeDisk", "Database", "DatabaseAccount", "DatabaseInstance", "DBCluster", "DBInstance", "Disk", "EBSVolume",
	"FilestoreInstance", "FileSystem", "FlexibleServer", "FlexibleServersDatabase", "ManagedDisk", "MSSQLDatabase",
	"RDSInstance", "RedisInstance", "ReplicationGroup", "SpannerDatabase", "SpannerInstance", "SQLDatabase",
	"SQLInstance", "StorageAccount", "StorageAccountsBlobServicesContainer", "StorageBucket",
}

// cloudServiceKinds have names that mean data only in some services.
var cloudServiceKinds = map[string][]string{
	"bigquery":    {"Dataset", "Table"},
	"docdb":       {"Cluster"},
	"dynamodb":    {"Table"},
	"ecr":         {"Repository"},
	"elasticache": {"CacheCluster", "Cluster", "ServerlessCache"},
	"kafka":       {"Cluster"},
	"kinesis":     {"Stream"},
	"kms":         {"Key"},
	"memorydb":    {"Cluster"},
	"neptune":     {"Cluster"},
	"opensearch":  {"Domain"},
	"rds":         {"Cluster", "Instance"},
	"redshift":    {"Cluster"},
	"spanner":     {"Instance"},
	"sqs":         {"Queue"},
	"storage":     {"Account", "Container"},
}

// holdsData reports whether deleting an object loses data, or may do so by deleting other objects.
func (c *comparison) holdsData(file *hydrated.File) bool {
	switch {
	case isBuiltinStorage(file.Identity), file.IsCRD(), isProtected(file.Identity, c.compiled.Fleet.Protect):
		return true
	case isDeployer(file.Identity):
		return deletesWhatItDeploys(file)
	}
	return slices.Contains(operatorKinds[file.Group], file.Kind) || isCloudStorage(file.Identity)
}

func isBuiltinStorage(object hydrated.Identity) bool {
	return object.Is("", "Namespace", "PersistentVolume", "PersistentVolumeClaim") || object.Is("apps", "StatefulSet")
}

// isProtected matches the entries of fleet.protect. A kind alone is in any group, and either part may be a glob.
func isProtected(object hydrated.Identity, entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		group, kind := path.Split(entry)
		switch group {
		case "":
			group = "*/"
		case "core/", "v1/":
			group = "/"
		}
		matches, _ := path.Match(group+kind, object.Group+"/"+object.Kind)
		return matches
	})
}

func isCloudStorage(object hydrated.Identity) bool {
	ofProvider := func(suffix string) bool { return strings.HasSuffix(object.Group, suffix) }
	if !slices.ContainsFunc(cloudProviders, ofProvider) {
		return false
	}
	service, _, _ := strings.Cut(object.Group, ".")
	return slices.Contains(cloudKinds, object.Kind) || slices.Contains(cloudServiceKinds[service], object.Kind)
}

// isDeployer reports whether an object deploys others, which garboard does not see.
func isDeployer(object hydrated.Identity) bool {
	return object.Is(argo.Group, "Application", "ApplicationSet")
}

func deletesWhatItDeploys(deployer *hydrated.File) bool {
	if deployer.IsApplication() {
		return argo.CascadingFinalizer(deployer.Body) >= 0
	}
	// An ApplicationSet gives its Applications the finalizer, unless its template names finalizers itself.
	template := manifest.Map(deployer.Body, "spec", "template")
	if len(manifest.List(template, "metadata", "finalizers")) > 0 {
		return argo.CascadingFinalizer(template) >= 0
	}
	return manifest.Get(deployer.Body, "spec", "syncPolicy", "preserveResourcesOnDeletion") != true
}
