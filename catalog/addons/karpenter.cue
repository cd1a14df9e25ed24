// Starts and stops EC2 nodes to fit the pods, with a default node pool.
package fleet

import "list"

addons: karpenter: {
	project:   *"infra" | string
	namespace: "kube-system"

	cluster: vars: {
		accountId!: =~"^[0-9]{12}$"
		// The API server's URL, which new nodes join.
		endpoint!: =~"^https://"
	}

	// Without the var region, the endpoint tells.
	let place = *cluster.vars.region | cluster.vars.endpoint

	// GovCloud and China are partitions of their own, with other ARNs.
	let partition = [if place =~ "us-gov-" {"aws-us-gov"}, if place =~ "(^|[.])cn-" {"aws-cn"}, "aws"][0]

	params: {
		// The cluster's name in EKS.
		clusterName: *cluster.name | string
		roleArn:     *"arn:\(partition):iam::\(cluster.vars.accountId):role/eks-\(cluster.name)-karpenter-controller" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
		replicas:    *2 | int & >=1
		// The name of an SQS queue of EC2 events, to drain a node before it is interrupted.
		// Spot nodes need one, so for them it defaults to eks-<cluster>-karpenter.
		interruptionQueue: *[if list.Contains(nodePool.capacityTypes, "spot") {"eks-\(cluster.name)-karpenter"}, ""][0] | =~"^[-\\w]{0,80}$"
		// The gates that this version of the chart passes on. It drops any other.
		featureGates: {
			nodeOverlay:             *false | bool
			nodeRepair:              *false | bool
			reservedCapacity:        *true | bool
			spotToSpotConsolidation: *false | bool
			staticCapacity:          *false | bool
		}
		// Its nodes use the subnets and security groups tagged karpenter.sh/discovery=<clusterName>.
		nodePool: {
			enabled: *true | bool
			// The name of the nodes' IAM role.
			role: *"eks-\(cluster.name)-karpenter-node" | =~"^[-\\w+=,.@]+$"
			// With "latest", each new AMI replaces the nodes. Pin one as "al2023@v20250915".
			ami: *"al2023@latest" | =~"^[a-z0-9]+@(latest|v[0-9.]+)$"
			capacityTypes: *["on-demand"] | [_, ...] & [..."on-demand" | "spot" | "reserved"]
			cpuLimit: *100 | int & >0
		}
	}

	helm: {
		repo:    "oci://public.ecr.aws/karpenter"
		chart:   "karpenter"
		version: "1.8.8"
		values: {
			replicas: params.replicas
			serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
			settings: {
				clusterName:       params.clusterName
				clusterEndpoint:   cluster.vars.endpoint
				interruptionQueue: params.interruptionQueue
				featureGates:      params.featureGates
			}
			// On a node of its own making, Karpenter could remove the node under itself.
			affinity: nodeAffinity: requiredDuringSchedulingIgnoredDuringExecution: nodeSelectorTerms: [{
				matchExpressions: [{key: "karpenter.sh/nodepool", operator: "DoesNotExist"}]
			}]
		}
	}

	if params.nodePool.enabled {
		resources: nodeClass: {
			apiVersion: "karpenter.k8s.aws/v1"
			kind:       "EC2NodeClass"
			metadata: name: "default"
			spec: {
				role: params.nodePool.role
				amiSelectorTerms: [{alias: params.nodePool.ami}]
				subnetSelectorTerms: [{tags: "karpenter.sh/discovery": params.clusterName}]
				securityGroupSelectorTerms: [{tags: "karpenter.sh/discovery": params.clusterName}]
			}
		}
		resources: nodePool: {
			apiVersion: "karpenter.sh/v1"
			kind:       "NodePool"
			metadata: name: "default"
			spec: limits: cpu: params.nodePool.cpuLimit
			spec: template: spec: {
				nodeClassRef: {group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default"}
				requirements: [
					{key: "karpenter.sh/capacity-type", operator: "In", values: params.nodePool.capacityTypes},
					{key: "karpenter.k8s.aws/instance-category", operator: "In", values: ["c", "m", "r"]},
					{key: "kubernetes.io/arch", operator: "In", values: ["amd64"]},
				]
			}
		}
	}
}
