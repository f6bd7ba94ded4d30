---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fleetapps.flotilla.dev
spec:
  group: flotilla.dev
  names:
    categories:
    - flotilla
    kind: FleetApp
    listKind: FleetAppList
    plural: fleetapps
    shortNames:
    - fapp
    singular: fleetapp
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.sync.status
      name: Sync
      type: string
    - jsonPath: .status.health.status
      name: Health
      type: string
    - jsonPath: .status.operationState.phase
      name: Operation
      type: string
    - jsonPath: .status.release
      name: Release
      type: string
    - jsonPath: .status.conditions[?(@.type=="Suspended")].status
      name: Suspended
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.sync.revision
      name: Revision
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: FleetApp deploys sources to one cluster. It is shaped like Argo
          CD's Application.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          operation:
            description: Operation asks for a sync. flotilla removes it once the sync
              is on record in the status.
            properties:
              info:
                description: Info is free text that is kept with the operation.
                items:
                  description: Info is a name and a value.
                  properties:
                    name:
                      description: Name labels the entry.
                      type: string
                    value:
                      description: Value is the text.
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
              initiatedBy:
                description: InitiatedBy says who asked for it.
                properties:
                  automated:
                    description: Automated says that flotilla started the operation
                      by itself.
                    type: boolean
                  username:
                    description: Username is the person who asked.
                    type: string
                type: object
              recover:
                description: Recover lets an app go on that has met the mark of a
                  newer operation or of another hub.
                enum:
                - Cluster
                - Hub
                type: string
              retry:
                description: Retry takes the place of the app's retry policy.
                properties:
                  backoff:
                    description: Backoff is the wait between retries.
                    properties:
                      duration:
                        description: Duration is the first wait, in seconds or such
                          as "2m". The default is 5s.
                        type: string
                      factor:
                        description: Factor multiplies the wait after each retry.
                          The default is 2.
                        format: int64
                        type: integer
                      maxDuration:
                        description: MaxDuration is the longest wait. The default
                          is 3m.
                        type: string
                    type: object
                  limit:
                    description: Limit is the number of retries. A negative one means
                      no limit.
                    format: int64
                    type: integer
                  refresh:
                    description: 'Refresh is always in effect: in an automated app,
                      a newer revision supersedes an operation that is retrying.'
                    type: boolean
                type: object
              sync:
                description: Sync holds the options of the sync.
                properties:
                  dryRun:
                    description: DryRun changes nothing in the cluster.
                    type: boolean
                  manifests:
                    description: Manifests is Argo CD's, and is refused.
                    items:
                      type: string
                    type: array
                  prune:
                    description: Prune deletes the objects that have left the sources.
                    type: boolean
                  resources:
                    description: Resources limits the sync to these objects, and runs
                      no hook.
                    items:
                      description: |-
                        ObjectRef is an object's identity in its cluster. It has no API version, because an object
                        stays the same when that changes.
                      properties:
                        group:
                          description: Group is the object's API group. It is empty
                            for the core group.
                          type: string
                        kind:
                          description: Kind is the object's kind.
                          type: string
                        name:
                          description: Name is the object's name.
                          type: string
                        namespace:
                          description: Namespace is empty for a cluster-scoped object.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  revision:
                    description: Revision overrides the source's targetRevision. A
                      set's app refuses any but its release's.
                    type: string
                  revisions:
                    description: Revisions is Revision for an app with several sources.
                    items:
                      type: string
                    type: array
                  source:
                    description: Source is Argo CD's, and is refused.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  sources:
                    description: Sources is Argo CD's, and is refused.
                    items:
                      description: |-
                        Unsupported stands for an Argo CD field that is declared only so that it is refused by name
                        rather than dropped.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  syncOptions:
                    description: SyncOptions win over the app's own.
                    items:
                      type: string
                    type: array
                  syncStrategy:
                    description: SyncStrategy chooses a sync with hooks, the default,
                      or without.
                    properties:
                      apply:
                        description: Apply runs no hook.
                        properties:
                          force:
                            description: Force recreates an object whose immutable
                              fields changed.
                            type: boolean
                        type: object
                      hook:
                        description: Hook runs the hooks. It is the default.
                        properties:
                          force:
                            description: Force recreates an object whose immutable
                              fields changed.
                            type: boolean
                        type: object
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'operation.sync.manifests is not supported: commit the
                    manifests'
                  rule: '!has(self.manifests)'
                - message: 'operation.sync.source and sources are not supported: change
                    the spec'
                  rule: '!has(self.source) && !has(self.sources)'
            type: object
          spec:
            description: Spec says what to deploy, where and how.
            properties:
              destination:
                description: Destination is the cluster and namespace to deploy to.
                properties:
                  name:
                    description: Name is the name of a registered cluster; in-cluster
                      is the hub.
                    type: string
                  namespace:
                    description: Namespace is the namespace of the objects that name
                      none.
                    type: string
                  server:
                    description: Server is the URL of a registered cluster. An app
                      sets either this or name.
                    type: string
                type: object
              ignoreDifferences:
                description: IgnoreDifferences names fields whose live values are
                  no drift.
                items:
                  description: IgnoreDifference selects objects, and fields of them
                    whose live values are no drift.
                  properties:
                    group:
                      description: Group is the objects' API group, or a glob. It
                        is empty for the core group.
                      type: string
                    jqPathExpressions:
                      description: JQPathExpressions name fields by jq paths.
                      items:
                        type: string
                      type: array
                    jsonPointers:
                      description: JSONPointers name fields, such as /spec/replicas.
                      items:
                        type: string
                      type: array
                    kind:
                      description: Kind is the objects' kind, or a glob.
                      type: string
                    managedFieldsManagers:
                      description: ManagedFieldsManagers names field managers whose
                        fields are all ignored.
                      items:
                        type: string
                      type: array
                    name:
                      description: Name, if set, selects one object.
                      type: string
                    namespace:
                      description: Namespace, if set, selects the objects of one namespace.
                      type: string
                  required:
                  - kind
                  type: object
                type: array
              info:
                description: Info is free text for people.
                items:
                  description: Info is a name and a value.
                  properties:
                    name:
                      description: Name labels the entry.
                      type: string
                    value:
                      description: Value is the text.
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
              project:
                description: Project is the app's project. Empty means "default".
                type: string
              release:
                description: Release is written by the app's set when the app's step
                  opens for a release that changes the app.
                properties:
                  digest:
                    description: |-
                      Digest covers the app's parameters and the files that it reads. Releases that give an app the
                      same digest share its operation and its proof.
                    type: string
                  name:
                    description: Name is the release. It is empty until the app's
                      step first opens, and until then nothing is deployed.
                    type: string
                  revisions:
                    description: Revisions holds the pinned revision of each source,
                      in order.
                    items:
                      type: string
                    type: array
                  rollback:
                    description: Rollback says that the app returns to this release,
                      so Helm's rollback hooks run in place of its upgrade hooks.
                    type: boolean
                  sync:
                    description: Sync makes the app sync this release even without
                      an automated sync policy.
                    type: boolean
                type: object
              revisionHistoryLimit:
                description: RevisionHistoryLimit bounds status.history. The default
                  is 10.
                format: int64
                minimum: 0
                type: integer
              source:
                description: Source is the app's one source. Sources wins when both
                  are set.
                properties:
                  chart:
                    description: Chart names a chart in a Helm repository or an OCI
                      registry.
                    type: string
                  directory:
                    description: Directory holds the options of a directory of YAML,
                      JSON and Jsonnet files.
                    properties:
                      exclude:
                        description: Exclude is a glob; files that match are not read.
                        type: string
                      include:
                        description: Include is a glob; only files that match are
                          read.
                        type: string
                      jsonnet:
                        description: Jsonnet holds the options of .jsonnet files.
                        properties:
                          extVars:
                            description: ExtVars are external variables.
                            items:
                              description: JsonnetVar is a string, or Jsonnet code.
                              properties:
                                code:
                                  description: Code makes the value Jsonnet code.
                                  type: boolean
                                name:
                                  description: Name is the variable's name.
                                  type: string
                                value:
                                  description: Value is a string, unless Code is set.
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          libs:
                            description: Libs are import directories, relative to
                              the repository's root.
                            items:
                              type: string
                            type: array
                          tlas:
                            description: TLAs are top-level arguments.
                            items:
                              description: JsonnetVar is a string, or Jsonnet code.
                              properties:
                                code:
                                  description: Code makes the value Jsonnet code.
                                  type: boolean
                                name:
                                  description: Name is the variable's name.
                                  type: string
                                value:
                                  description: Value is a string, unless Code is set.
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                        type: object
                      recurse:
                        description: Recurse reads subdirectories too.
                        type: boolean
                    type: object
                  helm:
                    description: Helm holds the options of a chart.
                    properties:
                      apiVersions:
                        description: APIVersions overrides the cluster's APIs in .Capabilities.
                        items:
                          type: string
                        type: array
                      fileParameters:
                        description: FileParameters are Helm's --set-file.
                        items:
                          description: HelmFileParameter sets one value to a file's
                            content.
                          properties:
                            name:
                              description: Name is the path of the value, such as
                                image.tag.
                              type: string
                            path:
                              description: Path is the file, named like a value file.
                              type: string
                          type: object
                        type: array
                      ignoreMissingValueFiles:
                        description: IgnoreMissingValueFiles passes over the value
                          files that do not exist.
                        type: boolean
                      kubeVersion:
                        description: KubeVersion overrides the cluster's version in
                          .Capabilities.
                        type: string
                      namespace:
                        description: Namespace is .Release.Namespace. It defaults
                          to the destination's.
                        type: string
                      parameters:
                        description: Parameters are Helm's --set and --set-string.
                        items:
                          description: HelmParameter sets one value.
                          properties:
                            forceString:
                              description: ForceString keeps the value a string, as
                                --set-string does.
                              type: boolean
                            name:
                              description: Name is the path of the value, such as
                                image.tag.
                              type: string
                            value:
                              description: Value is what it is set to.
                              type: string
                          type: object
                        type: array
                      passCredentials:
                        description: PassCredentials sends a Helm repository's credentials
                          to the host that its index names.
                        type: boolean
                      releaseName:
                        description: ReleaseName defaults to the app's name.
                        type: string
                      skipCrds:
                        description: SkipCrds leaves out the chart's crds directory.
                        type: boolean
                      skipSchemaValidation:
                        description: SkipSchemaValidation does not check the values
                          against values.schema.json.
                        type: boolean
                      skipTests:
                        description: SkipTests leaves out the chart's test hooks.
                        type: boolean
                      valueFiles:
                        description: |-
                          ValueFiles are read in order; later ones win. Each is a path or a glob from the chart, from the
                          repository's root after /, or from another source after $ref/, or it is an HTTP or HTTPS URL. Put secrets://
                          before one that SOPS encrypted.
                        items:
                          type: string
                        type: array
                      values:
                        description: Values is a YAML document that wins over ValueFiles.
                        type: string
                      valuesObject:
                        description: ValuesObject takes the place of Values when it
                          is set.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      version:
                        description: Version may be v3 or v4. Charts render as in
                          Helm 4 with either, as they do in Argo CD.
                        type: string
                    type: object
                  kustomize:
                    description: Kustomize holds edits to a kustomization.
                    properties:
                      apiVersions:
                        description: APIVersions overrides the cluster's APIs for
                          the kustomization's helmCharts.
                        items:
                          type: string
                        type: array
                      commonAnnotations:
                        additionalProperties:
                          type: string
                        description: CommonAnnotations are added to every object.
                        type: object
                      commonAnnotationsEnvsubst:
                        description: CommonAnnotationsEnvsubst fills in variables
                          such as $ARGOCD_APP_NAME in CommonAnnotations.
                        type: boolean
                      commonLabels:
                        additionalProperties:
                          type: string
                        description: CommonLabels are added to every object, and to
                          selectors.
                        type: object
                      components:
                        description: Components are added after the kustomization's
                          own.
                        items:
                          type: string
                        type: array
                      forceCommonAnnotations:
                        description: ForceCommonAnnotations lets CommonAnnotations
                          replace annotations that the kustomization sets.
                        type: boolean
                      forceCommonLabels:
                        description: ForceCommonLabels lets CommonLabels replace labels
                          that the kustomization sets.
                        type: boolean
                      ignoreMissingComponents:
                        description: IgnoreMissingComponents passes over the components
                          that do not exist.
                        type: boolean
                      images:
                        description: Images are overrides of the form [old=]new[:tag|@digest].
                        items:
                          type: string
                        type: array
                      kubeVersion:
                        description: KubeVersion overrides the cluster's version for
                          the kustomization's helmCharts.
                        type: string
                      labelIncludeTemplates:
                        description: LabelIncludeTemplates puts CommonLabels in pod
                          templates although LabelWithoutSelector is set.
                        type: boolean
                      labelWithoutSelector:
                        description: LabelWithoutSelector keeps CommonLabels out of
                          selectors.
                        type: boolean
                      namePrefix:
                        description: NamePrefix replaces the kustomization's namePrefix.
                        type: string
                      nameSuffix:
                        description: NameSuffix replaces the kustomization's nameSuffix.
                        type: string
                      namespace:
                        description: Namespace replaces the kustomization's namespace.
                        type: string
                      patches:
                        description: Patches are applied after the kustomization's
                          own.
                        items:
                          description: KustomizePatch is an entry of a kustomization's
                            patches.
                          properties:
                            options:
                              additionalProperties:
                                type: boolean
                              description: Options are allowNameChange and allowKindChange.
                              type: object
                            patch:
                              description: 'Patch is the patch itself: a strategic
                                merge patch or a JSON patch.'
                              type: string
                            path:
                              description: Path is a file that holds the patch.
                              type: string
                            target:
                              description: Target selects the objects to patch.
                              properties:
                                annotationSelector:
                                  description: AnnotationSelector selects by annotations.
                                  type: string
                                group:
                                  description: Group selects by API group.
                                  type: string
                                kind:
                                  description: Kind selects by kind.
                                  type: string
                                labelSelector:
                                  description: LabelSelector selects by labels.
                                  type: string
                                name:
                                  description: Name selects by name.
                                  type: string
                                namespace:
                                  description: Namespace selects by namespace.
                                  type: string
                                version:
                                  description: Version selects by API version.
                                  type: string
                              type: object
                          type: object
                        type: array
                      replicas:
                        description: Replicas set the replica counts of workloads,
                          by name.
                        items:
                          description: KustomizeReplica sets a workload's replica
                            count.
                          properties:
                            count:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Count is its number of replicas.
                              x-kubernetes-int-or-string: true
                            name:
                              description: Name is the workload's name.
                              type: string
                          required:
                          - count
                          - name
                          type: object
                        type: array
                      version:
                        description: Version picks a Kustomize program in Argo CD,
                          and is refused.
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: 'kustomize.version is not supported: flotilla has one
                        Kustomize built in'
                      rule: '!has(self.version)'
                  name:
                    description: Name labels the source for people.
                    type: string
                  path:
                    description: Path is a directory in a Git repository or an OCI
                      artifact.
                    type: string
                  plugin:
                    description: Plugin has a config management plugin render the
                      source.
                    properties:
                      env:
                        description: Env holds variables for the plugin, which gets
                          each name with ARGOCD_ENV_ before it.
                        items:
                          description: PluginEnv is a variable for a config management
                            plugin.
                          properties:
                            name:
                              description: Name is the variable's name, without ARGOCD_ENV_.
                              type: string
                            value:
                              description: Value may hold variables such as $ARGOCD_APP_NAME.
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      name:
                        description: |-
                          Name is the plugin's name, followed by "-" and its version if it has one. Without a name, the
                          first plugin whose discovery rule matches the source is used.
                        type: string
                      parameters:
                        description: Parameters reach the plugin as JSON in ARGOCD_APP_PARAMETERS,
                          and one by one as PARAM_NAME.
                        items:
                          description: PluginParameter is a parameter of a config
                            management plugin. An empty value differs from none.
                          properties:
                            array:
                              description: Array is the value of a parameter that
                                is a list.
                              items:
                                type: string
                              type: array
                            map:
                              additionalProperties:
                                type: string
                              description: Map is the value of a parameter that is
                                a map.
                              type: object
                            name:
                              description: Name is the parameter's name.
                              type: string
                            string:
                              description: String is the value of a parameter that
                                is a text.
                              type: string
                          type: object
                        type: array
                    type: object
                  ref:
                    description: Ref lets other sources read this one's files as $ref/path.
                    type: string
                  repoURL:
                    description: RepoURL is a Git repository, a Helm repository or
                      an OCI registry.
                    type: string
                  tagPrefix:
                    description: TagPrefix makes a version or a range in targetRevision
                      stand for the Git tags that start with it, such as web/v1.2.0.
                    type: string
                  targetRevision:
                    description: TargetRevision is a branch, tag, commit, digest,
                      version or version range. Empty means HEAD.
                    type: string
                type: object
              sourceHydrator:
                description: SourceHydrator is Argo CD's, and is refused.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              sources:
                description: Sources are rendered in order; a later object replaces
                  an earlier one of the same identity.
                items:
                  description: Source is a place in a Git repository, a Helm chart
                    or an OCI artifact, and how to render it.
                  properties:
                    chart:
                      description: Chart names a chart in a Helm repository or an
                        OCI registry.
                      type: string
                    directory:
                      description: Directory holds the options of a directory of YAML,
                        JSON and Jsonnet files.
                      properties:
                        exclude:
                          description: Exclude is a glob; files that match are not
                            read.
                          type: string
                        include:
                          description: Include is a glob; only files that match are
                            read.
                          type: string
                        jsonnet:
                          description: Jsonnet holds the options of .jsonnet files.
                          properties:
                            extVars:
                              description: ExtVars are external variables.
                              items:
                                description: JsonnetVar is a string, or Jsonnet code.
                                properties:
                                  code:
                                    description: Code makes the value Jsonnet code.
                                    type: boolean
                                  name:
                                    description: Name is the variable's name.
                                    type: string
                                  value:
                                    description: Value is a string, unless Code is
                                      set.
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            libs:
                              description: Libs are import directories, relative to
                                the repository's root.
                              items:
                                type: string
                              type: array
                            tlas:
                              description: TLAs are top-level arguments.
                              items:
                                description: JsonnetVar is a string, or Jsonnet code.
                                properties:
                                  code:
                                    description: Code makes the value Jsonnet code.
                                    type: boolean
                                  name:
                                    description: Name is the variable's name.
                                    type: string
                                  value:
                                    description: Value is a string, unless Code is
                                      set.
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                          type: object
                        recurse:
                          description: Recurse reads subdirectories too.
                          type: boolean
                      type: object
                    helm:
                      description: Helm holds the options of a chart.
                      properties:
                        apiVersions:
                          description: APIVersions overrides the cluster's APIs in
                            .Capabilities.
                          items:
                            type: string
                          type: array
                        fileParameters:
                          description: FileParameters are Helm's --set-file.
                          items:
                            description: HelmFileParameter sets one value to a file's
                              content.
                            properties:
                              name:
                                description: Name is the path of the value, such as
                                  image.tag.
                                type: string
                              path:
                                description: Path is the file, named like a value
                                  file.
                                type: string
                            type: object
                          type: array
                        ignoreMissingValueFiles:
                          description: IgnoreMissingValueFiles passes over the value
                            files that do not exist.
                          type: boolean
                        kubeVersion:
                          description: KubeVersion overrides the cluster's version
                            in .Capabilities.
                          type: string
                        namespace:
                          description: Namespace is .Release.Namespace. It defaults
                            to the destination's.
                          type: string
                        parameters:
                          description: Parameters are Helm's --set and --set-string.
                          items:
                            description: HelmParameter sets one value.
                            properties:
                              forceString:
                                description: ForceString keeps the value a string,
                                  as --set-string does.
                                type: boolean
                              name:
                                description: Name is the path of the value, such as
                                  image.tag.
                                type: string
                              value:
                                description: Value is what it is set to.
                                type: string
                            type: object
                          type: array
                        passCredentials:
                          description: PassCredentials sends a Helm repository's credentials
                            to the host that its index names.
                          type: boolean
                        releaseName:
                          description: ReleaseName defaults to the app's name.
                          type: string
                        skipCrds:
                          description: SkipCrds leaves out the chart's crds directory.
                          type: boolean
                        skipSchemaValidation:
                          description: SkipSchemaValidation does not check the values
                            against values.schema.json.
                          type: boolean
                        skipTests:
                          description: SkipTests leaves out the chart's test hooks.
                          type: boolean
                        valueFiles:
                          description: |-
                            ValueFiles are read in order; later ones win. Each is a path or a glob from the chart, from the
                            repository's root after /, or from another source after $ref/, or it is an HTTP or HTTPS URL. Put secrets://
                            before one that SOPS encrypted.
                          items:
                            type: string
                          type: array
                        values:
                          description: Values is a YAML document that wins over ValueFiles.
                          type: string
                        valuesObject:
                          description: ValuesObject takes the place of Values when
                            it is set.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: Version may be v3 or v4. Charts render as in
                            Helm 4 with either, as they do in Argo CD.
                          type: string
                      type: object
                    kustomize:
                      description: Kustomize holds edits to a kustomization.
                      properties:
                        apiVersions:
                          description: APIVersions overrides the cluster's APIs for
                            the kustomization's helmCharts.
                          items:
                            type: string
                          type: array
                        commonAnnotations:
                          additionalProperties:
                            type: string
                          description: CommonAnnotations are added to every object.
                          type: object
                        commonAnnotationsEnvsubst:
                          description: CommonAnnotationsEnvsubst fills in variables
                            such as $ARGOCD_APP_NAME in CommonAnnotations.
                          type: boolean
                        commonLabels:
                          additionalProperties:
                            type: string
                          description: CommonLabels are added to every object, and
                            to selectors.
                          type: object
                        components:
                          description: Components are added after the kustomization's
                            own.
                          items:
                            type: string
                          type: array
                        forceCommonAnnotations:
                          description: ForceCommonAnnotations lets CommonAnnotations
                            replace annotations that the kustomization sets.
                          type: boolean
                        forceCommonLabels:
                          description: ForceCommonLabels lets CommonLabels replace
                            labels that the kustomization sets.
                          type: boolean
                        ignoreMissingComponents:
                          description: IgnoreMissingComponents passes over the components
                            that do not exist.
                          type: boolean
                        images:
                          description: Images are overrides of the form [old=]new[:tag|@digest].
                          items:
                            type: string
                          type: array
                        kubeVersion:
                          description: KubeVersion overrides the cluster's version
                            for the kustomization's helmCharts.
                          type: string
                        labelIncludeTemplates:
                          description: LabelIncludeTemplates puts CommonLabels in
                            pod templates although LabelWithoutSelector is set.
                          type: boolean
                        labelWithoutSelector:
                          description: LabelWithoutSelector keeps CommonLabels out
                            of selectors.
                          type: boolean
                        namePrefix:
                          description: NamePrefix replaces the kustomization's namePrefix.
                          type: string
                        nameSuffix:
                          description: NameSuffix replaces the kustomization's nameSuffix.
                          type: string
                        namespace:
                          description: Namespace replaces the kustomization's namespace.
                          type: string
                        patches:
                          description: Patches are applied after the kustomization's
                            own.
                          items:
                            description: KustomizePatch is an entry of a kustomization's
                              patches.
                            properties:
                              options:
                                additionalProperties:
                                  type: boolean
                                description: Options are allowNameChange and allowKindChange.
                                type: object
                              patch:
                                description: 'Patch is the patch itself: a strategic
                                  merge patch or a JSON patch.'
                                type: string
                              path:
                                description: Path is a file that holds the patch.
                                type: string
                              target:
                                description: Target selects the objects to patch.
                                properties:
                                  annotationSelector:
                                    description: AnnotationSelector selects by annotations.
                                    type: string
                                  group:
                                    description: Group selects by API group.
                                    type: string
                                  kind:
                                    description: Kind selects by kind.
                                    type: string
                                  labelSelector:
                                    description: LabelSelector selects by labels.
                                    type: string
                                  name:
                                    description: Name selects by name.
                                    type: string
                                  namespace:
                                    description: Namespace selects by namespace.
                                    type: string
                                  version:
                                    description: Version selects by API version.
                                    type: string
                                type: object
                            type: object
                          type: array
                        replicas:
                          description: Replicas set the replica counts of workloads,
                            by name.
                          items:
                            description: KustomizeReplica sets a workload's replica
                              count.
                            properties:
                              count:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Count is its number of replicas.
                                x-kubernetes-int-or-string: true
                              name:
                                description: Name is the workload's name.
                                type: string
                            required:
                            - count
                            - name
                            type: object
                          type: array
                        version:
                          description: Version picks a Kustomize program in Argo CD,
                            and is refused.
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: 'kustomize.version is not supported: flotilla has
                          one Kustomize built in'
                        rule: '!has(self.version)'
                    name:
                      description: Name labels the source for people.
                      type: string
                    path:
                      description: Path is a directory in a Git repository or an OCI
                        artifact.
                      type: string
                    plugin:
                      description: Plugin has a config management plugin render the
                        source.
                      properties:
                        env:
                          description: Env holds variables for the plugin, which gets
                            each name with ARGOCD_ENV_ before it.
                          items:
                            description: PluginEnv is a variable for a config management
                              plugin.
                            properties:
                              name:
                                description: Name is the variable's name, without
                                  ARGOCD_ENV_.
                                type: string
                              value:
                                description: Value may hold variables such as $ARGOCD_APP_NAME.
                                type: string
                            required:
                            - name
                            - value
                            type: object
                          type: array
                        name:
                          description: |-
                            Name is the plugin's name, followed by "-" and its version if it has one. Without a name, the
                            first plugin whose discovery rule matches the source is used.
                          type: string
                        parameters:
                          description: Parameters reach the plugin as JSON in ARGOCD_APP_PARAMETERS,
                            and one by one as PARAM_NAME.
                          items:
                            description: PluginParameter is a parameter of a config
                              management plugin. An empty value differs from none.
                            properties:
                              array:
                                description: Array is the value of a parameter that
                                  is a list.
                                items:
                                  type: string
                                type: array
                              map:
                                additionalProperties:
                                  type: string
                                description: Map is the value of a parameter that
                                  is a map.
                                type: object
                              name:
                                description: Name is the parameter's name.
                                type: string
                              string:
                                description: String is the value of a parameter that
                                  is a text.
                                type: string
                            type: object
                          type: array
                      type: object
                    ref:
                      description: Ref lets other sources read this one's files as
                        $ref/path.
                      type: string
                    repoURL:
                      description: RepoURL is a Git repository, a Helm repository
                        or an OCI registry.
                      type: string
                    tagPrefix:
                      description: TagPrefix makes a version or a range in targetRevision
                        stand for the Git tags that start with it, such as web/v1.2.0.
                      type: string
                    targetRevision:
                      description: TargetRevision is a branch, tag, commit, digest,
                        version or version range. Empty means HEAD.
                      type: string
                  type: object
                maxItems: 32
                type: array
              syncPolicy:
                description: SyncPolicy says when and how the app syncs. Without one
                  it syncs only by hand.
                properties:
                  automated:
                    description: Automated syncs the app whenever its sources change.
                    properties:
                      allowEmpty:
                        description: AllowEmpty lets a render with no objects prune
                          all of them.
                        type: boolean
                      enabled:
                        description: Enabled set to false turns automated sync off.
                        type: boolean
                      prune:
                        description: Prune deletes objects that the app applied and
                          that its sources no longer hold.
                        type: boolean
                      selfHeal:
                        description: SelfHeal repairs changes made in the cluster.
                        type: boolean
                    type: object
                  managedNamespaceMetadata:
                    description: ManagedNamespaceMetadata is set on the namespace
                      that CreateNamespace=true makes.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are kept on the namespace.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are kept on the namespace.
                        type: object
                    type: object
                  retry:
                    description: Retry repeats a failed operation. Without it, an
                      automated app retries only what can pass by itself, such as
                      a missing CRD.
                    properties:
                      backoff:
                        description: Backoff is the wait between retries.
                        properties:
                          duration:
                            description: Duration is the first wait, in seconds or
                              such as "2m". The default is 5s.
                            type: string
                          factor:
                            description: Factor multiplies the wait after each retry.
                              The default is 2.
                            format: int64
                            type: integer
                          maxDuration:
                            description: MaxDuration is the longest wait. The default
                              is 3m.
                            type: string
                        type: object
                      limit:
                        description: Limit is the number of retries. A negative one
                          means no limit.
                        format: int64
                        type: integer
                      refresh:
                        description: 'Refresh is always in effect: in an automated
                          app, a newer revision supersedes an operation that is retrying.'
                        type: boolean
                    type: object
                  syncOptions:
                    description: SyncOptions are Argo CD's, such as "CreateNamespace=true".
                    items:
                      type: string
                    type: array
                  timeout:
                    description: Timeout fails an operation that has run for this
                      long, such as "15m".
                    type: string
                type: object
            type: object
            x-kubernetes-validations:
            - message: set spec.source or spec.sources
              rule: has(self.source) || (has(self.sources) && size(self.sources) >
                0)
            - message: set exactly one of spec.destination.server and spec.destination.name
              rule: has(self.destination) && (has(self.destination.server) && size(self.destination.server)
                > 0) != (has(self.destination.name) && size(self.destination.name)
                > 0)
            - message: 'sourceHydrator is not supported: point source at the hydrated
                branch'
              rule: '!has(self.sourceHydrator)'
          status:
            description: Status is written by the replica that owns the app's cluster.
            properties:
              applied:
                description: Applied says how far an app that holds sets or apps has
                  applied its sources.
                properties:
                  operation:
                    description: Operation is the number of the app's last operation.
                    format: int64
                    type: integer
                  pending:
                    description: Pending holds the later revisions that the app or
                      its own parent has read.
                    items:
                      type: string
                    type: array
                  reached:
                    description: |-
                      Reached names, as KIND/NAMESPACE/NAME, the children whose wave the operation has applied without
                      having to change them. It is empty once Whole is set.
                    items:
                      type: string
                    type: array
                  reason:
                    description: Reason says why its own parent has yet to apply them,
                      if that is the cause.
                    type: string
                  revisions:
                    description: Revisions are the newest that render what the operation
                      worked on, one for each source.
                    items:
                      description: ResolvedRevision is what a branch, tag or version
                        range stood for.
                      properties:
                        chart:
                          description: Chart is the source's chart, if it names one.
                          type: string
                        repoURL:
                          description: RepoURL is the source's repository.
                          type: string
                        revision:
                          description: Revision is the commit, digest or version that
                            it stood for.
                          type: string
                        targetRevision:
                          description: TargetRevision is the branch, tag or version
                            range that was asked for.
                          type: string
                      required:
                      - repoURL
                      - revision
                      type: object
                    type: array
                  waves:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: Waves holds, by the same names, the sync wave of
                      each set in the app's newest render, unless that is 0.
                    type: object
                  whole:
                    description: Whole says that all of that render has been applied.
                    type: boolean
                required:
                - operation
                type: object
              cluster:
                description: Cluster is the FleetCluster that the destination resolved
                  to.
                type: string
              clusterIdentity:
                description: ClusterIdentity tells the cluster that the inventory
                  describes from another of the same name.
                type: string
              clusterName:
                description: ClusterName is what destinations, commands and messages
                  call that cluster.
                type: string
              conditions:
                description: Conditions holds Ready, whose message names the cause
                  when it is not True, and any others that apply.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              controllerNamespace:
                description: ControllerNamespace is where the replicas that serve
                  the app have their Leases. It is set only for an app of another
                  namespace.
                type: string
              health:
                description: Health is the worst health of the app's objects.
                properties:
                  lastTransitionTime:
                    description: LastTransitionTime is when the state last changed.
                    format: date-time
                    type: string
                  message:
                    description: Message is the cause of any state but Healthy.
                    type: string
                  status:
                    description: Status is Healthy, Suspended, Progressing, Missing,
                      Degraded or Unknown.
                    type: string
                type: object
              history:
                description: |-
                  History lists the last whole syncs, oldest first.
                  Each has its operation's number in id, the revision or revisions, the release, deployedAt, and the user who asked for it, if one did.
                x-kubernetes-preserve-unknown-fields: true
              inventory:
                description: |-
                  Inventory lists what the app has applied.
                  Each entry has the object's group, kind, namespace, name and uid, the operation that last applied it, and digests.
                  While its deletion is put off, pending says what that awaits, and the loss.
                x-kubernetes-preserve-unknown-fields: true
              lastKnown:
                description: |-
                  LastKnown is there while the app's cluster is out of reach or has no owner.
                  It has the sync, health and resources from before then, and the time in at.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              ledger:
                description: Ledger is flotilla's memory of what it has tried and
                  deployed.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              leftBehind:
                description: |-
                  LeftBehind lists the clusters that the app has left and that still hold its objects, until someone removes or keeps those.
                  Each has the cluster, the time in since, the count of objects, and the first 1,000 in objects.
                x-kubernetes-preserve-unknown-fields: true
              observedGeneration:
                description: ObservedGeneration is the metadata.generation that this
                  status describes.
                format: int64
                type: integer
              observedRefresh:
                description: ObservedRefresh is the value of the refresh annotation
                  that has been acted on.
                type: string
              onResume:
                description: OnResume says, while the app is suspended, what it would
                  write to its cluster if it were not.
                properties:
                  changes:
                    description: Changes describes at most 50 of its writes, and then
                      counts the others.
                    items:
                      type: string
                    type: array
                type: object
              operationState:
                description: |-
                  OperationState is the running operation, or the last one.
                  Its phase is Running, Terminating, Succeeded, Failed or Error, and message says what it waits for, or why it failed.
                  It has an id, a number, the request in operation, the exact revisions in pins, startedAt, finishedAt, retryCount and retryAt.
                  For a sync by hand, requestGeneration is the app's generation that held the request.
                  syncResult has the revision or revisions, and in resources what was done with each object and hook: its group, version, kind,
                  namespace and name, a status of Synced, SyncFailed, Pruned or PruneSkipped, a message, syncPhase, hookType and hookPhase.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              otherOperations:
                description: |-
                  OtherOperations lists the last 10 operations before OperationState that History does not hold, oldest
                  first: those that failed or were refused, dry runs, and syncs of some objects or without hooks.
                  Each has a number, phase, message, revisions, dryRun, partial, user and finishedAt.
                x-kubernetes-preserve-unknown-fields: true
              packed:
                description: Packed takes the place of the inventory and of most of
                  the operation's results, in an app of more than about 3,000 objects.
                properties:
                  data:
                    description: Data is gzipped JSON with the lists inventory and
                      results.
                    format: byte
                    type: string
                  format:
                    description: Format is 1.
                    format: int32
                    type: integer
                required:
                - data
                - format
                type: object
              release:
                description: Release is the release that this status describes.
                type: string
              renderer:
                description: Renderer identifies the build of flotilla whose render
                  this status describes.
                type: string
              resources:
                description: |-
                  Resources is the state of each object. Of more than 1,000, it lists only some that need attention.
                  Each has its group, version, kind, namespace and name, a status of Synced, OutOfSync or Unknown, and health with a status and a message.
                  requiresPruning says that it has left the sources and is still in the cluster.
                x-kubernetes-preserve-unknown-fields: true
              sync:
                description: Sync says whether the cluster holds what the sources
                  describe.
                properties:
                  revision:
                    description: Revision is the commit or chart version that the
                      cluster was compared with.
                    type: string
                  revisions:
                    description: Revisions has one revision for each source of an
                      app with spec.sources.
                    items:
                      type: string
                    type: array
                  status:
                    description: Status is Synced, OutOfSync or Unknown.
                    type: string
                type: object
              syncedDigest:
                description: |-
                  SyncedDigest is the spec.release.digest of which a whole sync, hooks included, has succeeded.
                  It is empty once any operation on other inputs has begun.
                type: string
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
