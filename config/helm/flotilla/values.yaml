# The image that you built with make image and pushed. There is no public one.
image: ""
imagePullSecrets: []

replicas: 3

# More flags for flotilla controller.
args: []
env: []

# Lets apps deploy to the hub itself (the destination in-cluster). It binds cluster-admin.
deployToHub: false

# Namespaces in which teams keep sets and apps, or ["*"] for all. A project must also admit them.
teamNamespaces: []

# Groups that may list the Leases of the controller's namespace. The CLI and flotilla ui read them to tell whether any
# replica runs, and show Unknown to others. A Lease gives away a replica's name, labels and address.
leaseReaders: ["system:authenticated"]

# More rules for the controller's Role, such as reading a cluster decision resource.
extraRules: []

serviceAccountAnnotations: {}

podLabels: {}
podAnnotations: {}
# Laid over the chart's, which names no user. The image runs as 65532.
podSecurityContext: {}

# Each replica's caches. They can be lost at any time, at the cost of a cold start, so they are in an emptyDir.
# Set either value for a PersistentVolumeClaim, by default of 10Gi. An install that has claims keeps them.
storage:
  size: ""
  className: ""

# Half of the memory limit is for up to four render processes, which get at most 1 GiB each.
resources:
  requests: {cpu: 250m, memory: 512Mi}
  limits: {memory: 4Gi}

networkPolicy:
  enabled: true
  # Who may reach the HTTP port besides the replicas, as NetworkPolicy peers. Empty is anyone.
  httpFrom: []

# An Ingress for the dashboard and push webhooks, made if host is set. TLS ends there.
ingress:
  host: ""
  className: ""
  # Empty is the ingress controller's default certificate.
  tlsSecretName: ""
  annotations: {}

# The same as an HTTPRoute, made if parentRefs is set. Name HTTPS listeners only.
httpRoute:
  parentRefs: []
  hostnames: []
  annotations: {}

# For clusters that dial in: see flotilla cluster invite. Each of these settings opens the port 8443 and makes
# the Service flotilla-agents. ingress and httpRoute are as above.
agents:
  enabled: false
  service:
    # Empty is ClusterIP.
    type: ""
    annotations: {}
  ingress: {}
  httpRoute: {}

# Config management plugins, each in a sidecar. An entry has a name and an image, and may have config (the plugin.yaml,
# unless the image holds it), projects, timeout, parallel and showErrors, and a container's env, envFrom, volumeMounts,
# resources, securityContext and imagePullPolicy.
plugins: []
# On GKE every container of a pod gets its Google identity, so plugins are refused there unless this is set.
pluginsShareGoogleIdentity: false

# More containers in each replica's pod.
initContainers: []
extraContainers: []

# More volumes, such as a certificate or a cloud's login program.
volumes: []
volumeMounts: []

nodeSelector: {}
affinity: {}
tolerations: []
priorityClassName: ""
