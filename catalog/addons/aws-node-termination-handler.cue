// Drains a self-managed node before EC2 takes it away.
// Managed node groups and Karpenter drain their own.
package fleet

addons: "aws-node-termination-handler": {
	project:   *"infra" | string
	namespace: "kube-system"

	cluster: vars: {
		accountId!: =~"^[0-9]{12}$"
		region!:    =~"^[a-z]+(-[a-z]+)+-[0-9]+$"
	}

	// GovCloud and China are partitions of their own, with other ARNs.
	let partition = [if cluster.vars.region =~ "us-gov-" {"aws-us-gov"}, if cluster.vars.region =~ "^cn-" {"aws-cn"}, "aws"][0]
	let awsDomain = [if partition == "aws-cn" {"amazonaws.com.cn"}, "amazonaws.com"][0]

	params: {
		// The name of an SQS queue of EC2 events. Without one, a pod on each node
		// watches the instance's metadata, and needs no IAM role.
		queue:   *"" | =~"^[-\\w]{1,80}$"
		roleArn: *"arn:\(partition):iam::\(cluster.vars.accountId):role/eks-\(cluster.name)-node-termination-handler" | =~"^arn:aws[-a-z]*:iam::[0-9]{12}:role/"
		// Without a queue: drain on a rebalance recommendation, rather than only cordon.
		drainOnRebalance: *false | bool
	}

	helm: {
		repo:    "oci://public.ecr.aws/aws-ec2/helm"
		chart:   "aws-node-termination-handler"
		version: "0.27.6"
		if params.queue == "" {
			values: {
				enableRebalanceMonitoring: true
				enableRebalanceDraining:   params.drainOnRebalance
				// Karpenter drains its own nodes.
				daemonsetAffinity: nodeAffinity: requiredDuringSchedulingIgnoredDuringExecution: nodeSelectorTerms: [{
					matchExpressions: [
						{key: "karpenter.sh/nodepool", operator: "DoesNotExist"},
						{key: "eks.amazonaws.com/compute-type", operator: "NotIn", values: ["fargate"]},
					]
				}]
			}
		}
		if params.queue != "" {
			values: {
				enableSqsTerminationDraining: true
				awsRegion:                    cluster.vars.region
				queueURL:                     "https://sqs.\(cluster.vars.region).\(awsDomain)/\(cluster.vars.accountId)/\(params.queue)"
				serviceAccount: annotations: "eks.amazonaws.com/role-arn": params.roleArn
			}
		}
	}
}
