---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fleetsets.flotilla.dev
spec:
  group: flotilla.dev
  names:
    categories:
    - flotilla
    kind: FleetSet
    listKind: FleetSetList
    plural: fleetsets
    shortNames:
    - fset
    singular: fleetset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.release
      name: Release
      type: string
    - jsonPath: .status.proved
      name: Proved
      type: integer
    - jsonPath: .status.apps
      name: Apps
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Suspended")].status
      name: Suspended
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .status.owner
      name: Owner
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          FleetSet generates FleetApps and rolls each change across them in gated steps.
          It is shaped like Argo CD's ApplicationSet.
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
          spec:
            description: Spec says which apps there are, and how a change moves through
              them.
            properties:
              applyNestedSelectors:
                description: ApplyNestedSelectors is always in effect.
                type: boolean
              dependsOn:
                description: DependsOn names sets in this namespace that must be healthy
                  on a cluster before this one changes it.
                items:
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: set
              generators:
                description: Generators give the parameters; each set of them makes
                  one app.
                items:
                  description: Generator gives sets of parameters. Exactly one kind
                    of generator is set.
                  properties:
                    clusterDecisionResource:
                      description: ClusterDecisionResource gives the clusters that
                        other objects list in their status.
                      properties:
                        configMapRef:
                          description: ConfigMapRef names a ConfigMap with the objects'
                            apiVersion, kind, statusListKey and matchKey.
                          type: string
                        labelSelector:
                          description: LabelSelector picks objects by their labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        name:
                          description: Name picks one object. Set it or LabelSelector.
                          type: string
                        requeueAfterSeconds:
                          description: RequeueAfterSeconds is the time between two
                            readings of this generator.
                          format: int64
                          minimum: 0
                          type: integer
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          description: Values are added to each cluster's parameters,
                            under "values".
                          type: object
                      required:
                      - configMapRef
                      type: object
                    clusters:
                      description: Clusters gives the registered clusters that match
                        a selector.
                      properties:
                        flatList:
                          description: FlatList gives one set of parameters, with
                            all the clusters under "clusters".
                          type: boolean
                        selector:
                          description: Selector chooses clusters by their labels.
                            An empty one chooses all.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          description: Values are added to each cluster's parameters,
                            under "values".
                          type: object
                      type: object
                    git:
                      description: Git gives the directories of a repository, or the
                        content of its files.
                      properties:
                        directories:
                          description: Directories gives one set of parameters for
                            each directory that matches.
                          items:
                            description: PathPattern includes or excludes the paths
                              that match a glob. Exclusion wins.
                            properties:
                              exclude:
                                description: Exclude leaves out what matches, even
                                  if another pattern includes it.
                                type: boolean
                              path:
                                description: Path is a glob, from the repository's
                                  root.
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        files:
                          description: Files gives the content of each JSON or YAML
                            file that matches.
                          items:
                            description: PathPattern includes or excludes the paths
                              that match a glob. Exclusion wins.
                            properties:
                              exclude:
                                description: Exclude leaves out what matches, even
                                  if another pattern includes it.
                                type: boolean
                              path:
                                description: Path is a glob, from the repository's
                                  root.
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        pathParamPrefix:
                          description: PathParamPrefix is put before the names of
                            the path parameters.
                          type: string
                        repoURL:
                          description: RepoURL is the Git repository.
                          type: string
                        requeueAfterSeconds:
                          description: RequeueAfterSeconds is the time between two
                            readings of this generator.
                          format: int64
                          minimum: 0
                          type: integer
                        revision:
                          description: Revision is a branch, tag or commit. Empty
                            means HEAD.
                          type: string
                        strictGlobs:
                          description: StrictGlobs makes * in Files stop at a slash,
                            and ** stand for any number of directories.
                          type: boolean
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          description: Values are added to each set of parameters,
                            under "values".
                          type: object
                      required:
                      - repoURL
                      type: object
                    list:
                      description: List gives the elements that are written in it.
                      properties:
                        elements:
                          description: Elements are the sets of parameters, one for
                            each app.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        elementsYaml:
                          description: ElementsYaml is a YAML list of more elements.
                            In a matrix it may come from a parameter.
                          type: string
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    matrix:
                      description: Matrix gives every combination of its children's
                        parameters.
                      properties:
                        generators:
                          description: Generators may use the parameters of those
                            before them.
                          items:
                            description: |-
                              ChildGenerator is a Generator inside a matrix or a merge. A schema cannot nest without end, so
                              its own matrix or merge is checked when the set is read.
                            properties:
                              clusterDecisionResource:
                                description: ClusterDecisionResource gives the clusters
                                  that other objects list in their status.
                                properties:
                                  configMapRef:
                                    description: ConfigMapRef names a ConfigMap with
                                      the objects' apiVersion, kind, statusListKey
                                      and matchKey.
                                    type: string
                                  labelSelector:
                                    description: LabelSelector picks objects by their
                                      labels.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  name:
                                    description: Name picks one object. Set it or
                                      LabelSelector.
                                    type: string
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each cluster's
                                      parameters, under "values".
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              clusters:
                                description: Clusters gives the registered clusters
                                  that match a selector.
                                properties:
                                  flatList:
                                    description: FlatList gives one set of parameters,
                                      with all the clusters under "clusters".
                                    type: boolean
                                  selector:
                                    description: Selector chooses clusters by their
                                      labels. An empty one chooses all.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each cluster's
                                      parameters, under "values".
                                    type: object
                                type: object
                              git:
                                description: Git gives the directories of a repository,
                                  or the content of its files.
                                properties:
                                  directories:
                                    description: Directories gives one set of parameters
                                      for each directory that matches.
                                    items:
                                      description: PathPattern includes or excludes
                                        the paths that match a glob. Exclusion wins.
                                      properties:
                                        exclude:
                                          description: Exclude leaves out what matches,
                                            even if another pattern includes it.
                                          type: boolean
                                        path:
                                          description: Path is a glob, from the repository's
                                            root.
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  files:
                                    description: Files gives the content of each JSON
                                      or YAML file that matches.
                                    items:
                                      description: PathPattern includes or excludes
                                        the paths that match a glob. Exclusion wins.
                                      properties:
                                        exclude:
                                          description: Exclude leaves out what matches,
                                            even if another pattern includes it.
                                          type: boolean
                                        path:
                                          description: Path is a glob, from the repository's
                                            root.
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  pathParamPrefix:
                                    description: PathParamPrefix is put before the
                                      names of the path parameters.
                                    type: string
                                  repoURL:
                                    description: RepoURL is the Git repository.
                                    type: string
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  revision:
                                    description: Revision is a branch, tag or commit.
                                      Empty means HEAD.
                                    type: string
                                  strictGlobs:
                                    description: StrictGlobs makes * in Files stop
                                      at a slash, and ** stand for any number of directories.
                                    type: boolean
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                required:
                                - repoURL
                                type: object
                              list:
                                description: List gives the elements that are written
                                  in it.
                                properties:
                                  elements:
                                    description: Elements are the sets of parameters,
                                      one for each app.
                                    items:
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  elementsYaml:
                                    description: ElementsYaml is a YAML list of more
                                      elements. In a matrix it may come from a parameter.
                                    type: string
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                              matrix:
                                description: Matrix gives every combination of its
                                  children's parameters.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              merge:
                                description: Merge gives its first child's parameters,
                                  overridden by those of the later children.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              plugin:
                                description: Plugin gives what an HTTP service answers.
                                properties:
                                  configMapRef:
                                    description: ConfigMapRef names a ConfigMap with
                                      the service's baseUrl and token.
                                    properties:
                                      name:
                                        description: Name is the ConfigMap's name.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  input:
                                    description: Input is sent to the service.
                                    properties:
                                      parameters:
                                        additionalProperties:
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Parameters are any JSON values,
                                          by name.
                                        type: object
                                    type: object
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              pullRequest:
                                description: PullRequest gives the pull requests of
                                  a repository.
                                properties:
                                  azuredevops:
                                    description: AzureDevOps lists the pull requests
                                      of a repository on Azure DevOps.
                                    properties:
                                      api:
                                        description: API is the server's URL, without
                                          the organization. The default is https://dev.azure.com.
                                        type: string
                                      labels:
                                        description: Labels keeps the pull requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      organization:
                                        description: Organization is the organization,
                                          or on Azure DevOps Server the collection.
                                        type: string
                                      project:
                                        description: Project is the team project's
                                          name.
                                        type: string
                                      repo:
                                        description: Repo is the repository's name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds a personal access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    - project
                                    - repo
                                    type: object
                                  bitbucket:
                                    description: Bitbucket lists the pull requests
                                      of a repository on Bitbucket Cloud.
                                    properties:
                                      api:
                                        description: API is the URL of the API. The
                                          default is https://api.bitbucket.org/2.0.
                                        type: string
                                      basicAuth:
                                        description: BasicAuth is a user name and
                                          a password.
                                        properties:
                                          passwordRef:
                                            description: PasswordRef names the key
                                              of a Secret that holds a password or
                                              a personal token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            description: Username is the user's name.
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerToken is an access token,
                                          and wins over BasicAuth.
                                        properties:
                                          tokenRef:
                                            description: TokenRef names the key of
                                              a Secret that holds the token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      owner:
                                        description: Owner is the workspace.
                                        type: string
                                      repo:
                                        description: Repo is the repository's slug.
                                        type: string
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  bitbucketServer:
                                    description: BitbucketServer lists the pull requests
                                      of a repository on Bitbucket Server or Data
                                      Center.
                                    properties:
                                      api:
                                        description: API is the server's URL, with
                                          or without /rest.
                                        type: string
                                      basicAuth:
                                        description: BasicAuth is a user name and
                                          a password.
                                        properties:
                                          passwordRef:
                                            description: PasswordRef names the key
                                              of a Secret that holds a password or
                                              a personal token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            description: Username is the user's name.
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerToken is an access token,
                                          and wins over BasicAuth.
                                        properties:
                                          tokenRef:
                                            description: TokenRef names the key of
                                              a Secret that holds the token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      project:
                                        description: Project is the project's key.
                                        type: string
                                      repo:
                                        description: Repo is the repository's slug.
                                        type: string
                                    required:
                                    - api
                                    - project
                                    - repo
                                    type: object
                                  continueOnRepoNotFoundError:
                                    description: ContinueOnRepoNotFoundError reads
                                      a repository that is not found as one without
                                      pull requests.
                                    type: boolean
                                  filters:
                                    description: Filters keep the pull requests that
                                      match any one of them.
                                    items:
                                      description: PullRequestFilter matches when
                                        all of its regular expressions do.
                                      properties:
                                        branchMatch:
                                          description: BranchMatch is a regular expression
                                            for the branch that is to be merged.
                                          type: string
                                        targetBranchMatch:
                                          description: TargetBranchMatch is a regular
                                            expression for the branch that it is merged
                                            into.
                                          type: string
                                        titleMatch:
                                          description: TitleMatch is a regular expression
                                            for the title.
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: Gitea lists the pull requests of
                                      a repository on a Gitea server.
                                    properties:
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      labels:
                                        description: Labels keeps the pull requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        description: Owner is the user or organization
                                          that owns the repositories.
                                        type: string
                                      repo:
                                        description: Repo is the repository's name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    - repo
                                    type: object
                                  github:
                                    description: GitHub lists the pull requests of
                                      a repository on GitHub or GitHub Enterprise.
                                    properties:
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      appSecretName:
                                        description: AppSecretName names a Secret
                                          with a GitHub App's credentials, which win
                                          over TokenRef.
                                        type: string
                                      labels:
                                        description: Labels keeps the pull requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        description: Owner is the user or organization
                                          that owns the repositories.
                                        type: string
                                      repo:
                                        description: Repo is the repository's name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  gitlab:
                                    description: GitLab lists the merge requests of
                                      a project on GitLab.
                                    properties:
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      labels:
                                        description: Labels keeps the merge requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      project:
                                        description: Project is an ID or a full path.
                                        type: string
                                      pullRequestState:
                                        description: PullRequestState is opened, which
                                          is the default, closed, merged, locked or
                                          all.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - project
                                    type: object
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: exactly one of the fields in [github gitlab
                                    gitea bitbucket bitbucketServer azuredevops] must
                                    be set
                                  rule: (has(self.github)?1:0)+(has(self.gitlab)?1:0)+(has(self.gitea)?1:0)+(has(self.bitbucket)?1:0)+(has(self.bitbucketServer)?1:0)+(has(self.azuredevops)?1:0)
                                    == 1
                              scmProvider:
                                description: SCMProvider gives the repositories of
                                  an organization.
                                properties:
                                  awsCodeCommit:
                                    description: AWSCodeCommit is Argo CD's, and is
                                      refused.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  azureDevOps:
                                    description: AzureDevOps scans a team project
                                      on Azure DevOps.
                                    properties:
                                      accessTokenRef:
                                        description: AccessTokenRef names the key
                                          of a Secret that holds a personal access
                                          token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the server's URL, without
                                          the organization. The default is https://dev.azure.com.
                                        type: string
                                      organization:
                                        description: Organization is the organization,
                                          or on Azure DevOps Server the collection.
                                        type: string
                                      teamProject:
                                        description: TeamProject is the project's
                                          name.
                                        type: string
                                    required:
                                    - accessTokenRef
                                    - organization
                                    - teamProject
                                    type: object
                                  bitbucket:
                                    description: Bitbucket scans a workspace on Bitbucket
                                      Cloud.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the main one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the API. The
                                          default is https://api.bitbucket.org/2.0.
                                        type: string
                                      appPasswordRef:
                                        description: AppPasswordRef names the key
                                          of a Secret that holds an app password or
                                          an API token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      owner:
                                        description: Owner is the workspace.
                                        type: string
                                      user:
                                        description: User is the user name for an
                                          app password, or the email address for an
                                          API token.
                                        type: string
                                    required:
                                    - appPasswordRef
                                    - owner
                                    - user
                                    type: object
                                  bitbucketServer:
                                    description: BitbucketServer scans a project on
                                      Bitbucket Server or Data Center.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the server's URL, with
                                          or without /rest.
                                        type: string
                                      basicAuth:
                                        description: BasicAuth is a user name and
                                          a password.
                                        properties:
                                          passwordRef:
                                            description: PasswordRef names the key
                                              of a Secret that holds a password or
                                              a personal token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            description: Username is the user's name.
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerToken is an access token,
                                          and wins over BasicAuth.
                                        properties:
                                          tokenRef:
                                            description: TokenRef names the key of
                                              a Secret that holds the token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      project:
                                        description: Project is the project's key.
                                        type: string
                                    required:
                                    - api
                                    - project
                                    type: object
                                  cloneProtocol:
                                    description: 'CloneProtocol picks the url parameter:
                                      ssh, the default, or https. On Azure DevOps
                                      it is always https.'
                                    type: string
                                  filters:
                                    description: Filters choose among the repositories
                                      and branches.
                                    items:
                                      description: RepositoryFilter matches when all
                                        of its conditions hold. The matches are regular
                                        expressions.
                                      properties:
                                        branchMatch:
                                          description: BranchMatch is a regular expression
                                            for the branch.
                                          type: string
                                        labelMatch:
                                          description: LabelMatch is a regular expression
                                            that one of the repository's topics must
                                            match.
                                          type: string
                                        pathsDoNotExist:
                                          description: PathsDoNotExist are paths of
                                            which none may exist.
                                          items:
                                            type: string
                                          type: array
                                        pathsExist:
                                          description: PathsExist are paths that must
                                            all exist.
                                          items:
                                            type: string
                                          type: array
                                        repositoryMatch:
                                          description: RepositoryMatch is a regular
                                            expression for the repository's name.
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: Gitea scans an organization on a
                                      Gitea server.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      excludeArchivedRepos:
                                        description: ExcludeArchivedRepos leaves out
                                          archived repositories.
                                        type: boolean
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      owner:
                                        description: Owner is the user or organization
                                          that owns the repositories.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    type: object
                                  github:
                                    description: GitHub scans an organization on GitHub
                                      or GitHub Enterprise.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      appSecretName:
                                        description: AppSecretName names a Secret
                                          with a GitHub App's credentials, which win
                                          over TokenRef.
                                        type: string
                                      excludeArchivedRepos:
                                        description: ExcludeArchivedRepos leaves out
                                          archived repositories.
                                        type: boolean
                                      organization:
                                        description: Organization is the organization's
                                          name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    type: object
                                  gitlab:
                                    description: GitLab scans a group on GitLab.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      group:
                                        description: Group is an ID or a full path.
                                        type: string
                                      includeArchivedRepos:
                                        description: IncludeArchivedRepos gives archived
                                          projects too.
                                        type: boolean
                                      includeSharedProjects:
                                        description: IncludeSharedProjects is true
                                          unless it is set.
                                        type: boolean
                                      includeSubgroups:
                                        description: IncludeSubgroups scans the group's
                                          subgroups too.
                                        type: boolean
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      topic:
                                        description: Topic keeps the projects that
                                          have this topic.
                                        type: string
                                    required:
                                    - group
                                    type: object
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: 'awsCodeCommit is not supported: list the
                                    repositories with a plugin generator'
                                  rule: '!has(self.awsCodeCommit)'
                                - message: exactly one of the fields in [github gitlab
                                    gitea bitbucket bitbucketServer azureDevOps] must
                                    be set
                                  rule: (has(self.github)?1:0)+(has(self.gitlab)?1:0)+(has(self.gitea)?1:0)+(has(self.bitbucket)?1:0)+(has(self.bitbucketServer)?1:0)+(has(self.azureDevOps)?1:0)
                                    == 1
                              selector:
                                description: Selector keeps the parameter sets that
                                  match it.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            operator represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists and DoesNotExist.
                                          type: string
                                        values:
                                          description: |-
                                            values is an array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. This array is replaced during a strategic
                                            merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                            x-kubernetes-validations:
                            - message: exactly one of the fields in [list clusters
                                git scmProvider pullRequest plugin clusterDecisionResource
                                matrix merge] must be set
                              rule: (has(self.list)?1:0)+(has(self.clusters)?1:0)+(has(self.git)?1:0)+(has(self.scmProvider)?1:0)+(has(self.pullRequest)?1:0)+(has(self.plugin)?1:0)+(has(self.clusterDecisionResource)?1:0)+(has(self.matrix)?1:0)+(has(self.merge)?1:0)
                                == 1
                          maxItems: 100
                          minItems: 1
                          type: array
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - generators
                      type: object
                    merge:
                      description: Merge gives its first child's parameters, overridden
                        by those of the later children.
                      properties:
                        generators:
                          description: Generators are the base and then its overrides,
                            in order.
                          items:
                            description: |-
                              ChildGenerator is a Generator inside a matrix or a merge. A schema cannot nest without end, so
                              its own matrix or merge is checked when the set is read.
                            properties:
                              clusterDecisionResource:
                                description: ClusterDecisionResource gives the clusters
                                  that other objects list in their status.
                                properties:
                                  configMapRef:
                                    description: ConfigMapRef names a ConfigMap with
                                      the objects' apiVersion, kind, statusListKey
                                      and matchKey.
                                    type: string
                                  labelSelector:
                                    description: LabelSelector picks objects by their
                                      labels.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  name:
                                    description: Name picks one object. Set it or
                                      LabelSelector.
                                    type: string
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each cluster's
                                      parameters, under "values".
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              clusters:
                                description: Clusters gives the registered clusters
                                  that match a selector.
                                properties:
                                  flatList:
                                    description: FlatList gives one set of parameters,
                                      with all the clusters under "clusters".
                                    type: boolean
                                  selector:
                                    description: Selector chooses clusters by their
                                      labels. An empty one chooses all.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each cluster's
                                      parameters, under "values".
                                    type: object
                                type: object
                              git:
                                description: Git gives the directories of a repository,
                                  or the content of its files.
                                properties:
                                  directories:
                                    description: Directories gives one set of parameters
                                      for each directory that matches.
                                    items:
                                      description: PathPattern includes or excludes
                                        the paths that match a glob. Exclusion wins.
                                      properties:
                                        exclude:
                                          description: Exclude leaves out what matches,
                                            even if another pattern includes it.
                                          type: boolean
                                        path:
                                          description: Path is a glob, from the repository's
                                            root.
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  files:
                                    description: Files gives the content of each JSON
                                      or YAML file that matches.
                                    items:
                                      description: PathPattern includes or excludes
                                        the paths that match a glob. Exclusion wins.
                                      properties:
                                        exclude:
                                          description: Exclude leaves out what matches,
                                            even if another pattern includes it.
                                          type: boolean
                                        path:
                                          description: Path is a glob, from the repository's
                                            root.
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  pathParamPrefix:
                                    description: PathParamPrefix is put before the
                                      names of the path parameters.
                                    type: string
                                  repoURL:
                                    description: RepoURL is the Git repository.
                                    type: string
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  revision:
                                    description: Revision is a branch, tag or commit.
                                      Empty means HEAD.
                                    type: string
                                  strictGlobs:
                                    description: StrictGlobs makes * in Files stop
                                      at a slash, and ** stand for any number of directories.
                                    type: boolean
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                required:
                                - repoURL
                                type: object
                              list:
                                description: List gives the elements that are written
                                  in it.
                                properties:
                                  elements:
                                    description: Elements are the sets of parameters,
                                      one for each app.
                                    items:
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  elementsYaml:
                                    description: ElementsYaml is a YAML list of more
                                      elements. In a matrix it may come from a parameter.
                                    type: string
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                              matrix:
                                description: Matrix gives every combination of its
                                  children's parameters.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              merge:
                                description: Merge gives its first child's parameters,
                                  overridden by those of the later children.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              plugin:
                                description: Plugin gives what an HTTP service answers.
                                properties:
                                  configMapRef:
                                    description: ConfigMapRef names a ConfigMap with
                                      the service's baseUrl and token.
                                    properties:
                                      name:
                                        description: Name is the ConfigMap's name.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  input:
                                    description: Input is sent to the service.
                                    properties:
                                      parameters:
                                        additionalProperties:
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Parameters are any JSON values,
                                          by name.
                                        type: object
                                    type: object
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              pullRequest:
                                description: PullRequest gives the pull requests of
                                  a repository.
                                properties:
                                  azuredevops:
                                    description: AzureDevOps lists the pull requests
                                      of a repository on Azure DevOps.
                                    properties:
                                      api:
                                        description: API is the server's URL, without
                                          the organization. The default is https://dev.azure.com.
                                        type: string
                                      labels:
                                        description: Labels keeps the pull requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      organization:
                                        description: Organization is the organization,
                                          or on Azure DevOps Server the collection.
                                        type: string
                                      project:
                                        description: Project is the team project's
                                          name.
                                        type: string
                                      repo:
                                        description: Repo is the repository's name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds a personal access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    - project
                                    - repo
                                    type: object
                                  bitbucket:
                                    description: Bitbucket lists the pull requests
                                      of a repository on Bitbucket Cloud.
                                    properties:
                                      api:
                                        description: API is the URL of the API. The
                                          default is https://api.bitbucket.org/2.0.
                                        type: string
                                      basicAuth:
                                        description: BasicAuth is a user name and
                                          a password.
                                        properties:
                                          passwordRef:
                                            description: PasswordRef names the key
                                              of a Secret that holds a password or
                                              a personal token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            description: Username is the user's name.
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerToken is an access token,
                                          and wins over BasicAuth.
                                        properties:
                                          tokenRef:
                                            description: TokenRef names the key of
                                              a Secret that holds the token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      owner:
                                        description: Owner is the workspace.
                                        type: string
                                      repo:
                                        description: Repo is the repository's slug.
                                        type: string
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  bitbucketServer:
                                    description: BitbucketServer lists the pull requests
                                      of a repository on Bitbucket Server or Data
                                      Center.
                                    properties:
                                      api:
                                        description: API is the server's URL, with
                                          or without /rest.
                                        type: string
                                      basicAuth:
                                        description: BasicAuth is a user name and
                                          a password.
                                        properties:
                                          passwordRef:
                                            description: PasswordRef names the key
                                              of a Secret that holds a password or
                                              a personal token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            description: Username is the user's name.
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerToken is an access token,
                                          and wins over BasicAuth.
                                        properties:
                                          tokenRef:
                                            description: TokenRef names the key of
                                              a Secret that holds the token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      project:
                                        description: Project is the project's key.
                                        type: string
                                      repo:
                                        description: Repo is the repository's slug.
                                        type: string
                                    required:
                                    - api
                                    - project
                                    - repo
                                    type: object
                                  continueOnRepoNotFoundError:
                                    description: ContinueOnRepoNotFoundError reads
                                      a repository that is not found as one without
                                      pull requests.
                                    type: boolean
                                  filters:
                                    description: Filters keep the pull requests that
                                      match any one of them.
                                    items:
                                      description: PullRequestFilter matches when
                                        all of its regular expressions do.
                                      properties:
                                        branchMatch:
                                          description: BranchMatch is a regular expression
                                            for the branch that is to be merged.
                                          type: string
                                        targetBranchMatch:
                                          description: TargetBranchMatch is a regular
                                            expression for the branch that it is merged
                                            into.
                                          type: string
                                        titleMatch:
                                          description: TitleMatch is a regular expression
                                            for the title.
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: Gitea lists the pull requests of
                                      a repository on a Gitea server.
                                    properties:
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      labels:
                                        description: Labels keeps the pull requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        description: Owner is the user or organization
                                          that owns the repositories.
                                        type: string
                                      repo:
                                        description: Repo is the repository's name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    - repo
                                    type: object
                                  github:
                                    description: GitHub lists the pull requests of
                                      a repository on GitHub or GitHub Enterprise.
                                    properties:
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      appSecretName:
                                        description: AppSecretName names a Secret
                                          with a GitHub App's credentials, which win
                                          over TokenRef.
                                        type: string
                                      labels:
                                        description: Labels keeps the pull requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        description: Owner is the user or organization
                                          that owns the repositories.
                                        type: string
                                      repo:
                                        description: Repo is the repository's name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  gitlab:
                                    description: GitLab lists the merge requests of
                                      a project on GitLab.
                                    properties:
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      labels:
                                        description: Labels keeps the merge requests
                                          that have all of these.
                                        items:
                                          type: string
                                        type: array
                                      project:
                                        description: Project is an ID or a full path.
                                        type: string
                                      pullRequestState:
                                        description: PullRequestState is opened, which
                                          is the default, closed, merged, locked or
                                          all.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - project
                                    type: object
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: exactly one of the fields in [github gitlab
                                    gitea bitbucket bitbucketServer azuredevops] must
                                    be set
                                  rule: (has(self.github)?1:0)+(has(self.gitlab)?1:0)+(has(self.gitea)?1:0)+(has(self.bitbucket)?1:0)+(has(self.bitbucketServer)?1:0)+(has(self.azuredevops)?1:0)
                                    == 1
                              scmProvider:
                                description: SCMProvider gives the repositories of
                                  an organization.
                                properties:
                                  awsCodeCommit:
                                    description: AWSCodeCommit is Argo CD's, and is
                                      refused.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  azureDevOps:
                                    description: AzureDevOps scans a team project
                                      on Azure DevOps.
                                    properties:
                                      accessTokenRef:
                                        description: AccessTokenRef names the key
                                          of a Secret that holds a personal access
                                          token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the server's URL, without
                                          the organization. The default is https://dev.azure.com.
                                        type: string
                                      organization:
                                        description: Organization is the organization,
                                          or on Azure DevOps Server the collection.
                                        type: string
                                      teamProject:
                                        description: TeamProject is the project's
                                          name.
                                        type: string
                                    required:
                                    - accessTokenRef
                                    - organization
                                    - teamProject
                                    type: object
                                  bitbucket:
                                    description: Bitbucket scans a workspace on Bitbucket
                                      Cloud.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the main one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the API. The
                                          default is https://api.bitbucket.org/2.0.
                                        type: string
                                      appPasswordRef:
                                        description: AppPasswordRef names the key
                                          of a Secret that holds an app password or
                                          an API token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      owner:
                                        description: Owner is the workspace.
                                        type: string
                                      user:
                                        description: User is the user name for an
                                          app password, or the email address for an
                                          API token.
                                        type: string
                                    required:
                                    - appPasswordRef
                                    - owner
                                    - user
                                    type: object
                                  bitbucketServer:
                                    description: BitbucketServer scans a project on
                                      Bitbucket Server or Data Center.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the server's URL, with
                                          or without /rest.
                                        type: string
                                      basicAuth:
                                        description: BasicAuth is a user name and
                                          a password.
                                        properties:
                                          passwordRef:
                                            description: PasswordRef names the key
                                              of a Secret that holds a password or
                                              a personal token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            description: Username is the user's name.
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerToken is an access token,
                                          and wins over BasicAuth.
                                        properties:
                                          tokenRef:
                                            description: TokenRef names the key of
                                              a Secret that holds the token.
                                            properties:
                                              key:
                                                description: Key is one of its keys.
                                                type: string
                                              secretName:
                                                description: SecretName is a Secret
                                                  in the set's namespace.
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      project:
                                        description: Project is the project's key.
                                        type: string
                                    required:
                                    - api
                                    - project
                                    type: object
                                  cloneProtocol:
                                    description: 'CloneProtocol picks the url parameter:
                                      ssh, the default, or https. On Azure DevOps
                                      it is always https.'
                                    type: string
                                  filters:
                                    description: Filters choose among the repositories
                                      and branches.
                                    items:
                                      description: RepositoryFilter matches when all
                                        of its conditions hold. The matches are regular
                                        expressions.
                                      properties:
                                        branchMatch:
                                          description: BranchMatch is a regular expression
                                            for the branch.
                                          type: string
                                        labelMatch:
                                          description: LabelMatch is a regular expression
                                            that one of the repository's topics must
                                            match.
                                          type: string
                                        pathsDoNotExist:
                                          description: PathsDoNotExist are paths of
                                            which none may exist.
                                          items:
                                            type: string
                                          type: array
                                        pathsExist:
                                          description: PathsExist are paths that must
                                            all exist.
                                          items:
                                            type: string
                                          type: array
                                        repositoryMatch:
                                          description: RepositoryMatch is a regular
                                            expression for the repository's name.
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: Gitea scans an organization on a
                                      Gitea server.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      excludeArchivedRepos:
                                        description: ExcludeArchivedRepos leaves out
                                          archived repositories.
                                        type: boolean
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      owner:
                                        description: Owner is the user or organization
                                          that owns the repositories.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    type: object
                                  github:
                                    description: GitHub scans an organization on GitHub
                                      or GitHub Enterprise.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      appSecretName:
                                        description: AppSecretName names a Secret
                                          with a GitHub App's credentials, which win
                                          over TokenRef.
                                        type: string
                                      excludeArchivedRepos:
                                        description: ExcludeArchivedRepos leaves out
                                          archived repositories.
                                        type: boolean
                                      organization:
                                        description: Organization is the organization's
                                          name.
                                        type: string
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    type: object
                                  gitlab:
                                    description: GitLab scans a group on GitLab.
                                    properties:
                                      allBranches:
                                        description: AllBranches gives every branch,
                                          and not only the default one.
                                        type: boolean
                                      api:
                                        description: API is the URL of the server's
                                          API. On GitHub and GitLab the default is
                                          the public service.
                                        type: string
                                      caRef:
                                        description: CARef names the key of a ConfigMap
                                          that holds the server's certificate authority.
                                        properties:
                                          configMapName:
                                            description: ConfigMapName is a ConfigMap
                                              in the set's namespace.
                                            type: string
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      group:
                                        description: Group is an ID or a full path.
                                        type: string
                                      includeArchivedRepos:
                                        description: IncludeArchivedRepos gives archived
                                          projects too.
                                        type: boolean
                                      includeSharedProjects:
                                        description: IncludeSharedProjects is true
                                          unless it is set.
                                        type: boolean
                                      includeSubgroups:
                                        description: IncludeSubgroups scans the group's
                                          subgroups too.
                                        type: boolean
                                      insecure:
                                        description: Insecure accepts any certificate
                                          of the server.
                                        type: boolean
                                      tokenRef:
                                        description: TokenRef names the key of a Secret
                                          that holds an access token.
                                        properties:
                                          key:
                                            description: Key is one of its keys.
                                            type: string
                                          secretName:
                                            description: SecretName is a Secret in
                                              the set's namespace.
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      topic:
                                        description: Topic keeps the projects that
                                          have this topic.
                                        type: string
                                    required:
                                    - group
                                    type: object
                                  requeueAfterSeconds:
                                    description: RequeueAfterSeconds is the time between
                                      two readings of this generator.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  template:
                                    description: Template overrides fields of the
                                      set's template.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    description: Values are added to each set of parameters,
                                      under "values".
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: 'awsCodeCommit is not supported: list the
                                    repositories with a plugin generator'
                                  rule: '!has(self.awsCodeCommit)'
                                - message: exactly one of the fields in [github gitlab
                                    gitea bitbucket bitbucketServer azureDevOps] must
                                    be set
                                  rule: (has(self.github)?1:0)+(has(self.gitlab)?1:0)+(has(self.gitea)?1:0)+(has(self.bitbucket)?1:0)+(has(self.bitbucketServer)?1:0)+(has(self.azureDevOps)?1:0)
                                    == 1
                              selector:
                                description: Selector keeps the parameter sets that
                                  match it.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            operator represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists and DoesNotExist.
                                          type: string
                                        values:
                                          description: |-
                                            values is an array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. This array is replaced during a strategic
                                            merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                            x-kubernetes-validations:
                            - message: exactly one of the fields in [list clusters
                                git scmProvider pullRequest plugin clusterDecisionResource
                                matrix merge] must be set
                              rule: (has(self.list)?1:0)+(has(self.clusters)?1:0)+(has(self.git)?1:0)+(has(self.scmProvider)?1:0)+(has(self.pullRequest)?1:0)+(has(self.plugin)?1:0)+(has(self.clusterDecisionResource)?1:0)+(has(self.matrix)?1:0)+(has(self.merge)?1:0)
                                == 1
                          maxItems: 100
                          minItems: 1
                          type: array
                        mergeKeys:
                          description: MergeKeys are the parameters by which an override
                            finds what it overrides.
                          items:
                            type: string
                          minItems: 1
                          type: array
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - generators
                      - mergeKeys
                      type: object
                    plugin:
                      description: Plugin gives what an HTTP service answers.
                      properties:
                        configMapRef:
                          description: ConfigMapRef names a ConfigMap with the service's
                            baseUrl and token.
                          properties:
                            name:
                              description: Name is the ConfigMap's name.
                              type: string
                          required:
                          - name
                          type: object
                        input:
                          description: Input is sent to the service.
                          properties:
                            parameters:
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                              description: Parameters are any JSON values, by name.
                              type: object
                          type: object
                        requeueAfterSeconds:
                          description: RequeueAfterSeconds is the time between two
                            readings of this generator.
                          format: int64
                          minimum: 0
                          type: integer
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          description: Values are added to each set of parameters,
                            under "values".
                          type: object
                      required:
                      - configMapRef
                      type: object
                    pullRequest:
                      description: PullRequest gives the pull requests of a repository.
                      properties:
                        azuredevops:
                          description: AzureDevOps lists the pull requests of a repository
                            on Azure DevOps.
                          properties:
                            api:
                              description: API is the server's URL, without the organization.
                                The default is https://dev.azure.com.
                              type: string
                            labels:
                              description: Labels keeps the pull requests that have
                                all of these.
                              items:
                                type: string
                              type: array
                            organization:
                              description: Organization is the organization, or on
                                Azure DevOps Server the collection.
                              type: string
                            project:
                              description: Project is the team project's name.
                              type: string
                            repo:
                              description: Repo is the repository's name.
                              type: string
                            tokenRef:
                              description: TokenRef names the key of a Secret that
                                holds a personal access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - organization
                          - project
                          - repo
                          type: object
                        bitbucket:
                          description: Bitbucket lists the pull requests of a repository
                            on Bitbucket Cloud.
                          properties:
                            api:
                              description: API is the URL of the API. The default
                                is https://api.bitbucket.org/2.0.
                              type: string
                            basicAuth:
                              description: BasicAuth is a user name and a password.
                              properties:
                                passwordRef:
                                  description: PasswordRef names the key of a Secret
                                    that holds a password or a personal token.
                                  properties:
                                    key:
                                      description: Key is one of its keys.
                                      type: string
                                    secretName:
                                      description: SecretName is a Secret in the set's
                                        namespace.
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                                username:
                                  description: Username is the user's name.
                                  type: string
                              required:
                              - passwordRef
                              - username
                              type: object
                            bearerToken:
                              description: BearerToken is an access token, and wins
                                over BasicAuth.
                              properties:
                                tokenRef:
                                  description: TokenRef names the key of a Secret
                                    that holds the token.
                                  properties:
                                    key:
                                      description: Key is one of its keys.
                                      type: string
                                    secretName:
                                      description: SecretName is a Secret in the set's
                                        namespace.
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                              required:
                              - tokenRef
                              type: object
                            owner:
                              description: Owner is the workspace.
                              type: string
                            repo:
                              description: Repo is the repository's slug.
                              type: string
                          required:
                          - owner
                          - repo
                          type: object
                        bitbucketServer:
                          description: BitbucketServer lists the pull requests of
                            a repository on Bitbucket Server or Data Center.
                          properties:
                            api:
                              description: API is the server's URL, with or without
                                /rest.
                              type: string
                            basicAuth:
                              description: BasicAuth is a user name and a password.
                              properties:
                                passwordRef:
                                  description: PasswordRef names the key of a Secret
                                    that holds a password or a personal token.
                                  properties:
                                    key:
                                      description: Key is one of its keys.
                                      type: string
                                    secretName:
                                      description: SecretName is a Secret in the set's
                                        namespace.
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                                username:
                                  description: Username is the user's name.
                                  type: string
                              required:
                              - passwordRef
                              - username
                              type: object
                            bearerToken:
                              description: BearerToken is an access token, and wins
                                over BasicAuth.
                              properties:
                                tokenRef:
                                  description: TokenRef names the key of a Secret
                                    that holds the token.
                                  properties:
                                    key:
                                      description: Key is one of its keys.
                                      type: string
                                    secretName:
                                      description: SecretName is a Secret in the set's
                                        namespace.
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                              required:
                              - tokenRef
                              type: object
                            caRef:
                              description: CARef names the key of a ConfigMap that
                                holds the server's certificate authority.
                              properties:
                                configMapName:
                                  description: ConfigMapName is a ConfigMap in the
                                    set's namespace.
                                  type: string
                                key:
                                  description: Key is one of its keys.
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            insecure:
                              description: Insecure accepts any certificate of the
                                server.
                              type: boolean
                            project:
                              description: Project is the project's key.
                              type: string
                            repo:
                              description: Repo is the repository's slug.
                              type: string
                          required:
                          - api
                          - project
                          - repo
                          type: object
                        continueOnRepoNotFoundError:
                          description: ContinueOnRepoNotFoundError reads a repository
                            that is not found as one without pull requests.
                          type: boolean
                        filters:
                          description: Filters keep the pull requests that match any
                            one of them.
                          items:
                            description: PullRequestFilter matches when all of its
                              regular expressions do.
                            properties:
                              branchMatch:
                                description: BranchMatch is a regular expression for
                                  the branch that is to be merged.
                                type: string
                              targetBranchMatch:
                                description: TargetBranchMatch is a regular expression
                                  for the branch that it is merged into.
                                type: string
                              titleMatch:
                                description: TitleMatch is a regular expression for
                                  the title.
                                type: string
                            type: object
                          type: array
                        gitea:
                          description: Gitea lists the pull requests of a repository
                            on a Gitea server.
                          properties:
                            api:
                              description: API is the URL of the server's API. On
                                GitHub and GitLab the default is the public service.
                              type: string
                            insecure:
                              description: Insecure accepts any certificate of the
                                server.
                              type: boolean
                            labels:
                              description: Labels keeps the pull requests that have
                                all of these.
                              items:
                                type: string
                              type: array
                            owner:
                              description: Owner is the user or organization that
                                owns the repositories.
                              type: string
                            repo:
                              description: Repo is the repository's name.
                              type: string
                            tokenRef:
                              description: TokenRef names the key of a Secret that
                                holds an access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - api
                          - owner
                          - repo
                          type: object
                        github:
                          description: GitHub lists the pull requests of a repository
                            on GitHub or GitHub Enterprise.
                          properties:
                            api:
                              description: API is the URL of the server's API. On
                                GitHub and GitLab the default is the public service.
                              type: string
                            appSecretName:
                              description: AppSecretName names a Secret with a GitHub
                                App's credentials, which win over TokenRef.
                              type: string
                            labels:
                              description: Labels keeps the pull requests that have
                                all of these.
                              items:
                                type: string
                              type: array
                            owner:
                              description: Owner is the user or organization that
                                owns the repositories.
                              type: string
                            repo:
                              description: Repo is the repository's name.
                              type: string
                            tokenRef:
                              description: TokenRef names the key of a Secret that
                                holds an access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - owner
                          - repo
                          type: object
                        gitlab:
                          description: GitLab lists the merge requests of a project
                            on GitLab.
                          properties:
                            api:
                              description: API is the URL of the server's API. On
                                GitHub and GitLab the default is the public service.
                              type: string
                            caRef:
                              description: CARef names the key of a ConfigMap that
                                holds the server's certificate authority.
                              properties:
                                configMapName:
                                  description: ConfigMapName is a ConfigMap in the
                                    set's namespace.
                                  type: string
                                key:
                                  description: Key is one of its keys.
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            insecure:
                              description: Insecure accepts any certificate of the
                                server.
                              type: boolean
                            labels:
                              description: Labels keeps the merge requests that have
                                all of these.
                              items:
                                type: string
                              type: array
                            project:
                              description: Project is an ID or a full path.
                              type: string
                            pullRequestState:
                              description: PullRequestState is opened, which is the
                                default, closed, merged, locked or all.
                              type: string
                            tokenRef:
                              description: TokenRef names the key of a Secret that
                                holds an access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - project
                          type: object
                        requeueAfterSeconds:
                          description: RequeueAfterSeconds is the time between two
                            readings of this generator.
                          format: int64
                          minimum: 0
                          type: integer
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          description: Values are added to each set of parameters,
                            under "values".
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: exactly one of the fields in [github gitlab gitea
                          bitbucket bitbucketServer azuredevops] must be set
                        rule: (has(self.github)?1:0)+(has(self.gitlab)?1:0)+(has(self.gitea)?1:0)+(has(self.bitbucket)?1:0)+(has(self.bitbucketServer)?1:0)+(has(self.azuredevops)?1:0)
                          == 1
                    scmProvider:
                      description: SCMProvider gives the repositories of an organization.
                      properties:
                        awsCodeCommit:
                          description: AWSCodeCommit is Argo CD's, and is refused.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        azureDevOps:
                          description: AzureDevOps scans a team project on Azure DevOps.
                          properties:
                            accessTokenRef:
                              description: AccessTokenRef names the key of a Secret
                                that holds a personal access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                            allBranches:
                              description: AllBranches gives every branch, and not
                                only the default one.
                              type: boolean
                            api:
                              description: API is the server's URL, without the organization.
                                The default is https://dev.azure.com.
                              type: string
                            organization:
                              description: Organization is the organization, or on
                                Azure DevOps Server the collection.
                              type: string
                            teamProject:
                              description: TeamProject is the project's name.
                              type: string
                          required:
                          - accessTokenRef
                          - organization
                          - teamProject
                          type: object
                        bitbucket:
                          description: Bitbucket scans a workspace on Bitbucket Cloud.
                          properties:
                            allBranches:
                              description: AllBranches gives every branch, and not
                                only the main one.
                              type: boolean
                            api:
                              description: API is the URL of the API. The default
                                is https://api.bitbucket.org/2.0.
                              type: string
                            appPasswordRef:
                              description: AppPasswordRef names the key of a Secret
                                that holds an app password or an API token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                            owner:
                              description: Owner is the workspace.
                              type: string
                            user:
                              description: User is the user name for an app password,
                                or the email address for an API token.
                              type: string
                          required:
                          - appPasswordRef
                          - owner
                          - user
                          type: object
                        bitbucketServer:
                          description: BitbucketServer scans a project on Bitbucket
                            Server or Data Center.
                          properties:
                            allBranches:
                              description: AllBranches gives every branch, and not
                                only the default one.
                              type: boolean
                            api:
                              description: API is the server's URL, with or without
                                /rest.
                              type: string
                            basicAuth:
                              description: BasicAuth is a user name and a password.
                              properties:
                                passwordRef:
                                  description: PasswordRef names the key of a Secret
                                    that holds a password or a personal token.
                                  properties:
                                    key:
                                      description: Key is one of its keys.
                                      type: string
                                    secretName:
                                      description: SecretName is a Secret in the set's
                                        namespace.
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                                username:
                                  description: Username is the user's name.
                                  type: string
                              required:
                              - passwordRef
                              - username
                              type: object
                            bearerToken:
                              description: BearerToken is an access token, and wins
                                over BasicAuth.
                              properties:
                                tokenRef:
                                  description: TokenRef names the key of a Secret
                                    that holds the token.
                                  properties:
                                    key:
                                      description: Key is one of its keys.
                                      type: string
                                    secretName:
                                      description: SecretName is a Secret in the set's
                                        namespace.
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                              required:
                              - tokenRef
                              type: object
                            caRef:
                              description: CARef names the key of a ConfigMap that
                                holds the server's certificate authority.
                              properties:
                                configMapName:
                                  description: ConfigMapName is a ConfigMap in the
                                    set's namespace.
                                  type: string
                                key:
                                  description: Key is one of its keys.
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            insecure:
                              description: Insecure accepts any certificate of the
                                server.
                              type: boolean
                            project:
                              description: Project is the project's key.
                              type: string
                          required:
                          - api
                          - project
                          type: object
                        cloneProtocol:
                          description: 'CloneProtocol picks the url parameter: ssh,
                            the default, or https. On Azure DevOps it is always https.'
                          type: string
                        filters:
                          description: Filters choose among the repositories and branches.
                          items:
                            description: RepositoryFilter matches when all of its
                              conditions hold. The matches are regular expressions.
                            properties:
                              branchMatch:
                                description: BranchMatch is a regular expression for
                                  the branch.
                                type: string
                              labelMatch:
                                description: LabelMatch is a regular expression that
                                  one of the repository's topics must match.
                                type: string
                              pathsDoNotExist:
                                description: PathsDoNotExist are paths of which none
                                  may exist.
                                items:
                                  type: string
                                type: array
                              pathsExist:
                                description: PathsExist are paths that must all exist.
                                items:
                                  type: string
                                type: array
                              repositoryMatch:
                                description: RepositoryMatch is a regular expression
                                  for the repository's name.
                                type: string
                            type: object
                          type: array
                        gitea:
                          description: Gitea scans an organization on a Gitea server.
                          properties:
                            allBranches:
                              description: AllBranches gives every branch, and not
                                only the default one.
                              type: boolean
                            api:
                              description: API is the URL of the server's API. On
                                GitHub and GitLab the default is the public service.
                              type: string
                            excludeArchivedRepos:
                              description: ExcludeArchivedRepos leaves out archived
                                repositories.
                              type: boolean
                            insecure:
                              description: Insecure accepts any certificate of the
                                server.
                              type: boolean
                            owner:
                              description: Owner is the user or organization that
                                owns the repositories.
                              type: string
                            tokenRef:
                              description: TokenRef names the key of a Secret that
                                holds an access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - api
                          - owner
                          type: object
                        github:
                          description: GitHub scans an organization on GitHub or GitHub
                            Enterprise.
                          properties:
                            allBranches:
                              description: AllBranches gives every branch, and not
                                only the default one.
                              type: boolean
                            api:
                              description: API is the URL of the server's API. On
                                GitHub and GitLab the default is the public service.
                              type: string
                            appSecretName:
                              description: AppSecretName names a Secret with a GitHub
                                App's credentials, which win over TokenRef.
                              type: string
                            excludeArchivedRepos:
                              description: ExcludeArchivedRepos leaves out archived
                                repositories.
                              type: boolean
                            organization:
                              description: Organization is the organization's name.
                              type: string
                            tokenRef:
                              description: TokenRef names the key of a Secret that
                                holds an access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - organization
                          type: object
                        gitlab:
                          description: GitLab scans a group on GitLab.
                          properties:
                            allBranches:
                              description: AllBranches gives every branch, and not
                                only the default one.
                              type: boolean
                            api:
                              description: API is the URL of the server's API. On
                                GitHub and GitLab the default is the public service.
                              type: string
                            caRef:
                              description: CARef names the key of a ConfigMap that
                                holds the server's certificate authority.
                              properties:
                                configMapName:
                                  description: ConfigMapName is a ConfigMap in the
                                    set's namespace.
                                  type: string
                                key:
                                  description: Key is one of its keys.
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            group:
                              description: Group is an ID or a full path.
                              type: string
                            includeArchivedRepos:
                              description: IncludeArchivedRepos gives archived projects
                                too.
                              type: boolean
                            includeSharedProjects:
                              description: IncludeSharedProjects is true unless it
                                is set.
                              type: boolean
                            includeSubgroups:
                              description: IncludeSubgroups scans the group's subgroups
                                too.
                              type: boolean
                            insecure:
                              description: Insecure accepts any certificate of the
                                server.
                              type: boolean
                            tokenRef:
                              description: TokenRef names the key of a Secret that
                                holds an access token.
                              properties:
                                key:
                                  description: Key is one of its keys.
                                  type: string
                                secretName:
                                  description: SecretName is a Secret in the set's
                                    namespace.
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                            topic:
                              description: Topic keeps the projects that have this
                                topic.
                              type: string
                          required:
                          - group
                          type: object
                        requeueAfterSeconds:
                          description: RequeueAfterSeconds is the time between two
                            readings of this generator.
                          format: int64
                          minimum: 0
                          type: integer
                        template:
                          description: Template overrides fields of the set's template.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          description: Values are added to each set of parameters,
                            under "values".
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: 'awsCodeCommit is not supported: list the repositories
                          with a plugin generator'
                        rule: '!has(self.awsCodeCommit)'
                      - message: exactly one of the fields in [github gitlab gitea
                          bitbucket bitbucketServer azureDevOps] must be set
                        rule: (has(self.github)?1:0)+(has(self.gitlab)?1:0)+(has(self.gitea)?1:0)+(has(self.bitbucket)?1:0)+(has(self.bitbucketServer)?1:0)+(has(self.azureDevOps)?1:0)
                          == 1
                    selector:
                      description: Selector keeps the parameter sets that match it.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                  x-kubernetes-validations:
                  - message: exactly one of the fields in [list clusters git scmProvider
                      pullRequest plugin clusterDecisionResource matrix merge] must
                      be set
                    rule: (has(self.list)?1:0)+(has(self.clusters)?1:0)+(has(self.git)?1:0)+(has(self.scmProvider)?1:0)+(has(self.pullRequest)?1:0)+(has(self.plugin)?1:0)+(has(self.clusterDecisionResource)?1:0)+(has(self.matrix)?1:0)+(has(self.merge)?1:0)
                      == 1
                maxItems: 100
                type: array
              goTemplate:
                description: GoTemplate chooses Go templates over the plain {{name}}
                  syntax.
                type: boolean
              goTemplateOptions:
                description: GoTemplateOptions are text/template's options, such as
                  "missingkey=error".
                items:
                  type: string
                type: array
              ignoreApplicationDifferences:
                description: IgnoreApplicationDifferences names fields of the apps
                  whose live values win over the template.
                items:
                  description: IgnoreAppDifference selects fields of one app, or of
                    all if Name is empty.
                  properties:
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
                    name:
                      description: Name is the app. Empty means all of them.
                      type: string
                  type: object
                type: array
              preservedFields:
                description: PreservedFields are labels and annotations of the apps
                  that the set leaves as it finds them.
                properties:
                  annotations:
                    description: Annotations are the keys of annotations that the
                      set leaves alone.
                    items:
                      type: string
                    type: array
                  labels:
                    description: Labels are the keys of labels that the set leaves
                      alone.
                    items:
                      type: string
                    type: array
                type: object
              strategy:
                description: Strategy says how a release reaches the apps. The default
                  is all at once.
                properties:
                  deletionOrder:
                    description: 'DeletionOrder is AllAtOnce, the default, or Reverse:
                      the last step''s apps go first.'
                    enum:
                    - AllAtOnce
                    - Reverse
                    type: string
                  rollingSync:
                    description: RollingSync holds the steps.
                    properties:
                      onFailure:
                        description: OnFailure is Halt, the default, or Rollback to
                          the last completed release.
                        enum:
                        - Halt
                        - Rollback
                        type: string
                      onNewRelease:
                        description: 'OnNewRelease is Restart, the default, or Finish:
                          a healthy rollout completes first.'
                        enum:
                        - Restart
                        - Finish
                        type: string
                      steps:
                        description: Steps open in order, each once every earlier
                          one has proved the release.
                        items:
                          description: Step selects apps by their labels. An app belongs
                            to the first step that matches it.
                          properties:
                            analysis:
                              description: Analysis is measured once the step is healthy,
                                and all through its soak.
                              items:
                                description: Check is a measurement that a step must
                                  pass, for each of its apps.
                                properties:
                                  count:
                                    description: Count is how many measurements must
                                      pass. The default is 1.
                                    format: int32
                                    minimum: 1
                                    type: integer
                                  failureLimit:
                                    description: FailureLimit is how many may fail
                                      before the step does. The default is 0.
                                    format: int32
                                    minimum: 0
                                    type: integer
                                  http:
                                    description: HTTP passes when a GET is answered
                                      with the expected status.
                                    properties:
                                      status:
                                        description: Status is the one to expect.
                                          The default is any from 200 to 299.
                                        format: int32
                                        maximum: 599
                                        minimum: 200
                                        type: integer
                                      url:
                                        description: URL is a template, like a Prometheus
                                          query.
                                        pattern: ^https?://.+
                                        type: string
                                    required:
                                    - url
                                    type: object
                                  interval:
                                    description: Interval is the time between measurements.
                                      The default is 30s.
                                    maxLength: 20
                                    minLength: 2
                                    pattern: ^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,6}s)?([0-9]{1,6}ms)?$
                                    type: string
                                  name:
                                    description: Name is shown in the status.
                                    maxLength: 63
                                    minLength: 1
                                    type: string
                                  prometheus:
                                    description: Prometheus passes when a query has
                                      data, and every sample meets the threshold.
                                    properties:
                                      address:
                                        description: Address is the server's URL.
                                          It is a template, like Query.
                                        pattern: ^https?://.+
                                        type: string
                                      query:
                                        description: Query is PromQL. Inside its strings,
                                          {{.app}}, {{.cluster}}, {{.namespace}},
                                          {{.release}} and {{.labels.KEY}} are filled
                                          in.
                                        maxLength: 8192
                                        minLength: 1
                                        type: string
                                      threshold:
                                        description: Threshold is a comparison and
                                          a number, such as "< 0.01".
                                        pattern: ^(<|<=|>|>=|==|!=) *-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                                        type: string
                                    required:
                                    - address
                                    - query
                                    - threshold
                                    type: object
                                  secretRef:
                                    description: 'SecretRef names a Secret with credentials,
                                      labelled flotilla.dev/secret-type: analysis.'
                                    properties:
                                      name:
                                        description: Name is the Secret's name.
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - name
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of prometheus and http
                                  rule: has(self.prometheus) != has(self.http)
                              maxItems: 10
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            approval:
                              description: Approval holds the step until a FleetApproval
                                names it and the release.
                              type: boolean
                            groupBy:
                              description: GroupBy is a label of the apps. Those with
                                one value of it finish before the next start.
                              type: string
                            matchExpressions:
                              description: MatchExpressions select the step's apps
                                by their labels. All must hold.
                              items:
                                description: MatchExpression is a requirement on one
                                  label.
                                properties:
                                  key:
                                    description: Key is the label.
                                    minLength: 1
                                    type: string
                                  operator:
                                    description: Operator says how the label is compared.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: Values are what In and NotIn compare
                                      it with.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - message: In and NotIn need values; Exists and DoesNotExist
                                    take none
                                  rule: (self.operator == 'In' || self.operator ==
                                    'NotIn') == (has(self.values) && size(self.values)
                                    > 0)
                              maxItems: 32
                              type: array
                            maxFailures:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                MaxFailures is how many of the step's apps may fail or be unreachable without holding the
                                rollout: a count, or a percentage that rounds down. The default is 0.
                              maxLength: 4
                              pattern: ^(100|[1-9]?[0-9])%$
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: maxFailures cannot be negative
                                rule: type(self) != int || self >= 0
                            maxUpdate:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                MaxUpdate is how many of the step's apps may be in flight: a count, or a percentage that
                                rounds down to at least 1. Unset is all, and 0 waits for a person.
                              maxLength: 4
                              pattern: ^(100|[1-9]?[0-9])%$
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: maxUpdate cannot be negative
                                rule: type(self) != int || self >= 0
                            name:
                              description: Name is shown in place of the step's number.
                              maxLength: 63
                              type: string
                            progression:
                              description: 'Progression is the sizes of growing waves,
                                each counted from the start: [1, 10%, 50%, 100%].'
                              items:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(100|[1-9][0-9]?)%$
                                x-kubernetes-int-or-string: true
                              maxItems: 20
                              type: array
                            soak:
                              description: Soak is how long the step must be healthy
                                without a break before the next opens.
                              maxLength: 20
                              minLength: 2
                              pattern: ^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,6}s)?([0-9]{1,6}ms)?$
                              type: string
                            timeout:
                              description: Timeout fails a step that has not passed
                                this long after it started.
                              maxLength: 20
                              minLength: 2
                              pattern: ^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,6}s)?([0-9]{1,6}ms)?$
                              type: string
                            windows:
                              description: Windows say when the step may start apps.
                              items:
                                description: Window is a recurring stretch of wall-clock
                                  time. A deny window wins over an allow window.
                                properties:
                                  duration:
                                    description: Duration is how long the window lasts,
                                      such as "8h".
                                    maxLength: 20
                                    minLength: 2
                                    pattern: ^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,6}s)?([0-9]{1,6}ms)?$
                                    type: string
                                  kind:
                                    description: Kind says whether the window allows
                                      or denies. A deny window wins.
                                    enum:
                                    - allow
                                    - deny
                                    type: string
                                  schedule:
                                    description: Schedule is when the window begins,
                                      in cron's five fields.
                                    maxLength: 256
                                    type: string
                                  timeZone:
                                    description: TimeZone is a name such as "Europe/Paris".
                                      The default is UTC.
                                    maxLength: 64
                                    type: string
                                required:
                                - duration
                                - kind
                                - schedule
                                type: object
                              maxItems: 32
                              type: array
                          type: object
                          x-kubernetes-validations:
                          - message: timeout includes the soak, so it must be longer
                            rule: '!has(self.soak) || !has(self.timeout) || duration(self.timeout)
                              > duration(self.soak)'
                        maxItems: 100
                        type: array
                    type: object
                  type:
                    description: Type is AllAtOnce, the default, or RollingSync.
                    enum:
                    - AllAtOnce
                    - RollingSync
                    type: string
                type: object
                x-kubernetes-validations:
                - message: RollingSync needs rollingSync.steps
                  rule: '!has(self.type) || self.type != ''RollingSync'' || (has(self.rollingSync)
                    && has(self.rollingSync.steps) && size(self.rollingSync.steps)
                    > 0)'
                - message: 'rollingSync has no effect without type: RollingSync'
                  rule: has(self.type) || !has(self.rollingSync)
              syncPolicy:
                description: SyncPolicy says what the set may do to its apps.
                properties:
                  applicationsSync:
                    description: 'ApplicationsSync limits what the set does to apps
                      that exist. The default is sync: anything.'
                    enum:
                    - create-only
                    - create-update
                    - create-delete
                    - sync
                    type: string
                  deletionGuard:
                    description: DeletionGuard says which deletions of apps wait for
                      a person.
                    properties:
                      allowEmpty:
                        description: AllowEmpty lets the last apps go. It is the default
                          for a set of pull requests.
                        type: boolean
                      maxCount:
                        description: MaxCount is 3 by default.
                        format: int32
                        minimum: 0
                        type: integer
                      maxPercent:
                        description: MaxPercent is 25 by default, and 100 for a set
                          of pull requests.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                    type: object
                  preserveResourcesOnDeletion:
                    description: PreserveResourcesOnDeletion leaves an app's objects
                      running when the app is deleted.
                    type: boolean
                type: object
              template:
                description: Template is the app to make for each set of parameters.
                  Its strings may hold parameters.
                properties:
                  metadata:
                    description: Metadata is that of each app.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are the app's annotations.
                        type: object
                      finalizers:
                        description: Finalizers are the app's finalizers.
                        items:
                          type: string
                        type: array
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are the app's labels. Steps select apps
                          by them.
                        type: object
                      name:
                        description: Name is the app's name. It must differ for each
                          set of parameters.
                        type: string
                      namespace:
                        description: 'Namespace is not used: apps are made in the
                          set''s namespace.'
                        type: string
                    type: object
                  spec:
                    description: Spec is that of each app.
                    properties:
                      destination:
                        description: Destination is the cluster and namespace to deploy
                          to.
                        properties:
                          name:
                            description: Name is the name of a registered cluster;
                              in-cluster is the hub.
                            type: string
                          namespace:
                            description: Namespace is the namespace of the objects
                              that name none.
                            type: string
                          server:
                            description: Server is the URL of a registered cluster.
                              An app sets either this or name.
                            type: string
                        type: object
                      ignoreDifferences:
                        description: IgnoreDifferences names fields whose live values
                          are no drift.
                        items:
                          description: IgnoreDifference selects objects, and fields
                            of them whose live values are no drift.
                          properties:
                            group:
                              description: Group is the objects' API group, or a glob.
                                It is empty for the core group.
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
                              description: ManagedFieldsManagers names field managers
                                whose fields are all ignored.
                              items:
                                type: string
                              type: array
                            name:
                              description: Name, if set, selects one object.
                              type: string
                            namespace:
                              description: Namespace, if set, selects the objects
                                of one namespace.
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
                        description: Release is written by the app's set when the
                          app's step opens for a release that changes the app.
                        properties:
                          digest:
                            description: |-
                              Digest covers the app's parameters and the files that it reads. Releases that give an app the
                              same digest share its operation and its proof.
                            type: string
                          name:
                            description: Name is the release. It is empty until the
                              app's step first opens, and until then nothing is deployed.
                            type: string
                          revisions:
                            description: Revisions holds the pinned revision of each
                              source, in order.
                            items:
                              type: string
                            type: array
                          rollback:
                            description: Rollback says that the app returns to this
                              release, so Helm's rollback hooks run in place of its
                              upgrade hooks.
                            type: boolean
                          sync:
                            description: Sync makes the app sync this release even
                              without an automated sync policy.
                            type: boolean
                        type: object
                      revisionHistoryLimit:
                        description: RevisionHistoryLimit bounds status.history. The
                          default is 10.
                        format: int64
                        minimum: 0
                        type: integer
                      source:
                        description: Source is the app's one source. Sources wins
                          when both are set.
                        properties:
                          chart:
                            description: Chart names a chart in a Helm repository
                              or an OCI registry.
                            type: string
                          directory:
                            description: Directory holds the options of a directory
                              of YAML, JSON and Jsonnet files.
                            properties:
                              exclude:
                                description: Exclude is a glob; files that match are
                                  not read.
                                type: string
                              include:
                                description: Include is a glob; only files that match
                                  are read.
                                type: string
                              jsonnet:
                                description: Jsonnet holds the options of .jsonnet
                                  files.
                                properties:
                                  extVars:
                                    description: ExtVars are external variables.
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          description: Code makes the value Jsonnet
                                            code.
                                          type: boolean
                                        name:
                                          description: Name is the variable's name.
                                          type: string
                                        value:
                                          description: Value is a string, unless Code
                                            is set.
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    description: Libs are import directories, relative
                                      to the repository's root.
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    description: TLAs are top-level arguments.
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          description: Code makes the value Jsonnet
                                            code.
                                          type: boolean
                                        name:
                                          description: Name is the variable's name.
                                          type: string
                                        value:
                                          description: Value is a string, unless Code
                                            is set.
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
                                description: APIVersions overrides the cluster's APIs
                                  in .Capabilities.
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                description: FileParameters are Helm's --set-file.
                                items:
                                  description: HelmFileParameter sets one value to
                                    a file's content.
                                  properties:
                                    name:
                                      description: Name is the path of the value,
                                        such as image.tag.
                                      type: string
                                    path:
                                      description: Path is the file, named like a
                                        value file.
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                description: IgnoreMissingValueFiles passes over the
                                  value files that do not exist.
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
                                      description: Name is the path of the value,
                                        such as image.tag.
                                      type: string
                                    value:
                                      description: Value is what it is set to.
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                description: PassCredentials sends a Helm repository's
                                  credentials to the host that its index names.
                                type: boolean
                              releaseName:
                                description: ReleaseName defaults to the app's name.
                                type: string
                              skipCrds:
                                description: SkipCrds leaves out the chart's crds
                                  directory.
                                type: boolean
                              skipSchemaValidation:
                                description: SkipSchemaValidation does not check the
                                  values against values.schema.json.
                                type: boolean
                              skipTests:
                                description: SkipTests leaves out the chart's test
                                  hooks.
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
                                description: Values is a YAML document that wins over
                                  ValueFiles.
                                type: string
                              valuesObject:
                                description: ValuesObject takes the place of Values
                                  when it is set.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                description: Version may be v3 or v4. Charts render
                                  as in Helm 4 with either, as they do in Argo CD.
                                type: string
                            type: object
                          kustomize:
                            description: Kustomize holds edits to a kustomization.
                            properties:
                              apiVersions:
                                description: APIVersions overrides the cluster's APIs
                                  for the kustomization's helmCharts.
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                description: CommonAnnotations are added to every
                                  object.
                                type: object
                              commonAnnotationsEnvsubst:
                                description: CommonAnnotationsEnvsubst fills in variables
                                  such as $ARGOCD_APP_NAME in CommonAnnotations.
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                description: CommonLabels are added to every object,
                                  and to selectors.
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
                                description: IgnoreMissingComponents passes over the
                                  components that do not exist.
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
                                description: LabelIncludeTemplates puts CommonLabels
                                  in pod templates although LabelWithoutSelector is
                                  set.
                                type: boolean
                              labelWithoutSelector:
                                description: LabelWithoutSelector keeps CommonLabels
                                  out of selectors.
                                type: boolean
                              namePrefix:
                                description: NamePrefix replaces the kustomization's
                                  namePrefix.
                                type: string
                              nameSuffix:
                                description: NameSuffix replaces the kustomization's
                                  nameSuffix.
                                type: string
                              namespace:
                                description: Namespace replaces the kustomization's
                                  namespace.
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
                                      description: Options are allowNameChange and
                                        allowKindChange.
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
                                          description: AnnotationSelector selects
                                            by annotations.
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
                                  description: KustomizeReplica sets a workload's
                                    replica count.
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
                                description: Version picks a Kustomize program in
                                  Argo CD, and is refused.
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'kustomize.version is not supported: flotilla
                                has one Kustomize built in'
                              rule: '!has(self.version)'
                          name:
                            description: Name labels the source for people.
                            type: string
                          path:
                            description: Path is a directory in a Git repository or
                              an OCI artifact.
                            type: string
                          plugin:
                            description: Plugin has a config management plugin render
                              the source.
                            properties:
                              env:
                                description: Env holds variables for the plugin, which
                                  gets each name with ARGOCD_ENV_ before it.
                                items:
                                  description: PluginEnv is a variable for a config
                                    management plugin.
                                  properties:
                                    name:
                                      description: Name is the variable's name, without
                                        ARGOCD_ENV_.
                                      type: string
                                    value:
                                      description: Value may hold variables such as
                                        $ARGOCD_APP_NAME.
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
                                description: Parameters reach the plugin as JSON in
                                  ARGOCD_APP_PARAMETERS, and one by one as PARAM_NAME.
                                items:
                                  description: PluginParameter is a parameter of a
                                    config management plugin. An empty value differs
                                    from none.
                                  properties:
                                    array:
                                      description: Array is the value of a parameter
                                        that is a list.
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      description: Map is the value of a parameter
                                        that is a map.
                                      type: object
                                    name:
                                      description: Name is the parameter's name.
                                      type: string
                                    string:
                                      description: String is the value of a parameter
                                        that is a text.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Ref lets other sources read this one's files
                              as $ref/path.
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
                            description: TargetRevision is a branch, tag, commit,
                              digest, version or version range. Empty means HEAD.
                            type: string
                        type: object
                      sourceHydrator:
                        description: SourceHydrator is Argo CD's, and is refused.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      sources:
                        description: Sources are rendered in order; a later object
                          replaces an earlier one of the same identity.
                        items:
                          description: Source is a place in a Git repository, a Helm
                            chart or an OCI artifact, and how to render it.
                          properties:
                            chart:
                              description: Chart names a chart in a Helm repository
                                or an OCI registry.
                              type: string
                            directory:
                              description: Directory holds the options of a directory
                                of YAML, JSON and Jsonnet files.
                              properties:
                                exclude:
                                  description: Exclude is a glob; files that match
                                    are not read.
                                  type: string
                                include:
                                  description: Include is a glob; only files that
                                    match are read.
                                  type: string
                                jsonnet:
                                  description: Jsonnet holds the options of .jsonnet
                                    files.
                                  properties:
                                    extVars:
                                      description: ExtVars are external variables.
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            description: Code makes the value Jsonnet
                                              code.
                                            type: boolean
                                          name:
                                            description: Name is the variable's name.
                                            type: string
                                          value:
                                            description: Value is a string, unless
                                              Code is set.
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    libs:
                                      description: Libs are import directories, relative
                                        to the repository's root.
                                      items:
                                        type: string
                                      type: array
                                    tlas:
                                      description: TLAs are top-level arguments.
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            description: Code makes the value Jsonnet
                                              code.
                                            type: boolean
                                          name:
                                            description: Name is the variable's name.
                                            type: string
                                          value:
                                            description: Value is a string, unless
                                              Code is set.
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
                                  description: APIVersions overrides the cluster's
                                    APIs in .Capabilities.
                                  items:
                                    type: string
                                  type: array
                                fileParameters:
                                  description: FileParameters are Helm's --set-file.
                                  items:
                                    description: HelmFileParameter sets one value
                                      to a file's content.
                                    properties:
                                      name:
                                        description: Name is the path of the value,
                                          such as image.tag.
                                        type: string
                                      path:
                                        description: Path is the file, named like
                                          a value file.
                                        type: string
                                    type: object
                                  type: array
                                ignoreMissingValueFiles:
                                  description: IgnoreMissingValueFiles passes over
                                    the value files that do not exist.
                                  type: boolean
                                kubeVersion:
                                  description: KubeVersion overrides the cluster's
                                    version in .Capabilities.
                                  type: string
                                namespace:
                                  description: Namespace is .Release.Namespace. It
                                    defaults to the destination's.
                                  type: string
                                parameters:
                                  description: Parameters are Helm's --set and --set-string.
                                  items:
                                    description: HelmParameter sets one value.
                                    properties:
                                      forceString:
                                        description: ForceString keeps the value a
                                          string, as --set-string does.
                                        type: boolean
                                      name:
                                        description: Name is the path of the value,
                                          such as image.tag.
                                        type: string
                                      value:
                                        description: Value is what it is set to.
                                        type: string
                                    type: object
                                  type: array
                                passCredentials:
                                  description: PassCredentials sends a Helm repository's
                                    credentials to the host that its index names.
                                  type: boolean
                                releaseName:
                                  description: ReleaseName defaults to the app's name.
                                  type: string
                                skipCrds:
                                  description: SkipCrds leaves out the chart's crds
                                    directory.
                                  type: boolean
                                skipSchemaValidation:
                                  description: SkipSchemaValidation does not check
                                    the values against values.schema.json.
                                  type: boolean
                                skipTests:
                                  description: SkipTests leaves out the chart's test
                                    hooks.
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
                                  description: Values is a YAML document that wins
                                    over ValueFiles.
                                  type: string
                                valuesObject:
                                  description: ValuesObject takes the place of Values
                                    when it is set.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  description: Version may be v3 or v4. Charts render
                                    as in Helm 4 with either, as they do in Argo CD.
                                  type: string
                              type: object
                            kustomize:
                              description: Kustomize holds edits to a kustomization.
                              properties:
                                apiVersions:
                                  description: APIVersions overrides the cluster's
                                    APIs for the kustomization's helmCharts.
                                  items:
                                    type: string
                                  type: array
                                commonAnnotations:
                                  additionalProperties:
                                    type: string
                                  description: CommonAnnotations are added to every
                                    object.
                                  type: object
                                commonAnnotationsEnvsubst:
                                  description: CommonAnnotationsEnvsubst fills in
                                    variables such as $ARGOCD_APP_NAME in CommonAnnotations.
                                  type: boolean
                                commonLabels:
                                  additionalProperties:
                                    type: string
                                  description: CommonLabels are added to every object,
                                    and to selectors.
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
                                  description: ForceCommonLabels lets CommonLabels
                                    replace labels that the kustomization sets.
                                  type: boolean
                                ignoreMissingComponents:
                                  description: IgnoreMissingComponents passes over
                                    the components that do not exist.
                                  type: boolean
                                images:
                                  description: Images are overrides of the form [old=]new[:tag|@digest].
                                  items:
                                    type: string
                                  type: array
                                kubeVersion:
                                  description: KubeVersion overrides the cluster's
                                    version for the kustomization's helmCharts.
                                  type: string
                                labelIncludeTemplates:
                                  description: LabelIncludeTemplates puts CommonLabels
                                    in pod templates although LabelWithoutSelector
                                    is set.
                                  type: boolean
                                labelWithoutSelector:
                                  description: LabelWithoutSelector keeps CommonLabels
                                    out of selectors.
                                  type: boolean
                                namePrefix:
                                  description: NamePrefix replaces the kustomization's
                                    namePrefix.
                                  type: string
                                nameSuffix:
                                  description: NameSuffix replaces the kustomization's
                                    nameSuffix.
                                  type: string
                                namespace:
                                  description: Namespace replaces the kustomization's
                                    namespace.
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
                                        description: Options are allowNameChange and
                                          allowKindChange.
                                        type: object
                                      patch:
                                        description: 'Patch is the patch itself: a
                                          strategic merge patch or a JSON patch.'
                                        type: string
                                      path:
                                        description: Path is a file that holds the
                                          patch.
                                        type: string
                                      target:
                                        description: Target selects the objects to
                                          patch.
                                        properties:
                                          annotationSelector:
                                            description: AnnotationSelector selects
                                              by annotations.
                                            type: string
                                          group:
                                            description: Group selects by API group.
                                            type: string
                                          kind:
                                            description: Kind selects by kind.
                                            type: string
                                          labelSelector:
                                            description: LabelSelector selects by
                                              labels.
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
                                  description: Replicas set the replica counts of
                                    workloads, by name.
                                  items:
                                    description: KustomizeReplica sets a workload's
                                      replica count.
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
                                  description: Version picks a Kustomize program in
                                    Argo CD, and is refused.
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: 'kustomize.version is not supported: flotilla
                                  has one Kustomize built in'
                                rule: '!has(self.version)'
                            name:
                              description: Name labels the source for people.
                              type: string
                            path:
                              description: Path is a directory in a Git repository
                                or an OCI artifact.
                              type: string
                            plugin:
                              description: Plugin has a config management plugin render
                                the source.
                              properties:
                                env:
                                  description: Env holds variables for the plugin,
                                    which gets each name with ARGOCD_ENV_ before it.
                                  items:
                                    description: PluginEnv is a variable for a config
                                      management plugin.
                                    properties:
                                      name:
                                        description: Name is the variable's name,
                                          without ARGOCD_ENV_.
                                        type: string
                                      value:
                                        description: Value may hold variables such
                                          as $ARGOCD_APP_NAME.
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
                                  description: Parameters reach the plugin as JSON
                                    in ARGOCD_APP_PARAMETERS, and one by one as PARAM_NAME.
                                  items:
                                    description: PluginParameter is a parameter of
                                      a config management plugin. An empty value differs
                                      from none.
                                    properties:
                                      array:
                                        description: Array is the value of a parameter
                                          that is a list.
                                        items:
                                          type: string
                                        type: array
                                      map:
                                        additionalProperties:
                                          type: string
                                        description: Map is the value of a parameter
                                          that is a map.
                                        type: object
                                      name:
                                        description: Name is the parameter's name.
                                        type: string
                                      string:
                                        description: String is the value of a parameter
                                          that is a text.
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            ref:
                              description: Ref lets other sources read this one's
                                files as $ref/path.
                              type: string
                            repoURL:
                              description: RepoURL is a Git repository, a Helm repository
                                or an OCI registry.
                              type: string
                            tagPrefix:
                              description: TagPrefix makes a version or a range in
                                targetRevision stand for the Git tags that start with
                                it, such as web/v1.2.0.
                              type: string
                            targetRevision:
                              description: TargetRevision is a branch, tag, commit,
                                digest, version or version range. Empty means HEAD.
                              type: string
                          type: object
                        maxItems: 32
                        type: array
                      syncPolicy:
                        description: SyncPolicy says when and how the app syncs. Without
                          one it syncs only by hand.
                        properties:
                          automated:
                            description: Automated syncs the app whenever its sources
                              change.
                            properties:
                              allowEmpty:
                                description: AllowEmpty lets a render with no objects
                                  prune all of them.
                                type: boolean
                              enabled:
                                description: Enabled set to false turns automated
                                  sync off.
                                type: boolean
                              prune:
                                description: Prune deletes objects that the app applied
                                  and that its sources no longer hold.
                                type: boolean
                              selfHeal:
                                description: SelfHeal repairs changes made in the
                                  cluster.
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
                            description: Retry repeats a failed operation. Without
                              it, an automated app retries only what can pass by itself,
                              such as a missing CRD.
                            properties:
                              backoff:
                                description: Backoff is the wait between retries.
                                properties:
                                  duration:
                                    description: Duration is the first wait, in seconds
                                      or such as "2m". The default is 5s.
                                    type: string
                                  factor:
                                    description: Factor multiplies the wait after
                                      each retry. The default is 2.
                                    format: int64
                                    type: integer
                                  maxDuration:
                                    description: MaxDuration is the longest wait.
                                      The default is 3m.
                                    type: string
                                type: object
                              limit:
                                description: Limit is the number of retries. A negative
                                  one means no limit.
                                format: int64
                                type: integer
                              refresh:
                                description: 'Refresh is always in effect: in an automated
                                  app, a newer revision supersedes an operation that
                                  is retrying.'
                                type: boolean
                            type: object
                          syncOptions:
                            description: SyncOptions are Argo CD's, such as "CreateNamespace=true".
                            items:
                              type: string
                            type: array
                          timeout:
                            description: Timeout fails an operation that has run for
                              this long, such as "15m".
                            type: string
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: 'sourceHydrator is not supported: point source at the
                        hydrated branch'
                      rule: '!has(self.sourceHydrator)'
                type: object
                x-kubernetes-validations:
                - message: template.spec.release is written by the set; leave it out
                  rule: '!has(self.spec) || !has(self.spec.release)'
              templatePatch:
                description: TemplatePatch is a Go template of YAML that is merged
                  into each app.
                type: string
            required:
            - generators
            - template
            type: object
          status:
            description: Status is written by the replica that owns the set.
            properties:
              aborted:
                description: Aborted holds Release until someone retries it or a newer
                  one appears.
                properties:
                  at:
                    description: At is when.
                    format: date-time
                    type: string
                  reason:
                    description: Reason is why.
                    type: string
                  user:
                    description: User is who decided it. It is empty when flotilla
                      did.
                    type: string
                required:
                - at
                type: object
              actions:
                description: Actions lists the last 20 actions and approvals that
                  took effect, oldest first.
                items:
                  description: ActionRecord is a FleetAction or a FleetApproval that
                    took effect.
                  properties:
                    action:
                      description: Action is what was done.
                      type: string
                    at:
                      description: At is when.
                      format: date-time
                      type: string
                    reason:
                      description: Reason is why.
                      type: string
                    release:
                      description: Release is the release that it was done to.
                      type: string
                    step:
                      description: Step is the step that it was done to.
                      type: string
                    to:
                      description: To is the release that a rollback returned to.
                      type: string
                    uid:
                      description: UID is the object's. It keeps a new owner from
                        acting on it again. It is empty for an automatic rollback.
                      type: string
                    user:
                      description: User is who decided it. It is empty when flotilla
                        did.
                      type: string
                  required:
                  - action
                  - at
                  - uid
                  type: object
                type: array
              ancestry:
                description: Ancestry lists the commits that the first 5 Git revisions
                  contain, those of the parent included.
                items:
                  description: Ancestry is a commit and the latest that it contains,
                    at most 100 in all.
                  properties:
                    commits:
                      description: |-
                        Commits follows the first parents, newest first. Each entry is an abbreviated hash and then, after
                        spaces, those of the commits that it merged.
                      items:
                        type: string
                      type: array
                  required:
                  - commits
                  type: object
                type: array
              apps:
                description: Apps counts the apps of the release.
                format: int32
                type: integer
              completedRelease:
                description: CompletedRelease is the last release that every step
                  proved.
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
                  the set have their Leases. It is set only for a set of another namespace.
                type: string
              deletion:
                description: Deletion is a deletion of apps that the guard has held.
                properties:
                  apps:
                    description: Apps names at most 20 of those that would go.
                    items:
                      type: string
                    type: array
                  confirmed:
                    description: Confirmed says who confirmed the deletion.
                    properties:
                      at:
                        description: At is when.
                        format: date-time
                        type: string
                      reason:
                        description: Reason is why.
                        type: string
                      user:
                        description: User is who decided it. It is empty when flotilla
                          did.
                        type: string
                    required:
                    - at
                    type: object
                  count:
                    description: Count is how many apps would go.
                    format: int32
                    type: integer
                  id:
                    description: ID stands for the apps that would remain. A confirmation
                      names it.
                    type: string
                required:
                - count
                - id
                type: object
              diffs:
                description: Diffs says what the steps would get that have yet to
                  take the release. It is worked out when the rollout stands still.
                items:
                  description: StepDiff is the difference between what a step's apps
                    run and what the set's release would give them.
                  properties:
                    apps:
                      description: Apps counts the apps that change.
                      format: int32
                      type: integer
                    basis:
                      description: Basis stands for the state of the step that was
                        compared. The entry is dropped when that changes.
                      type: string
                    dangers:
                      description: Dangers are the effects that a reviewer must not
                        miss, worst first.
                      items:
                        description: Danger is an effect of a change that a reviewer
                          must not miss.
                        properties:
                          apps:
                            description: Apps names the first of them.
                            items:
                              type: string
                            type: array
                          clusters:
                            description: Clusters is how many clusters they are on.
                            format: int32
                            type: integer
                          count:
                            description: Count is how many apps.
                            format: int32
                            type: integer
                          kind:
                            description: Kind is RenderFails, DataLoss, DeletionGuard,
                              Deletion, Immutable, Hook or Restart.
                            type: string
                          message:
                            description: Message says what will happen.
                            type: string
                          object:
                            description: Object is the object or the set that it is
                              about, if there is one.
                            type: string
                          steps:
                            description: Steps counts them by step, in the order of
                              the steps.
                            items:
                              description: StepCount is a number of apps in one step.
                              properties:
                                count:
                                  description: Count is how many apps.
                                  format: int32
                                  type: integer
                                name:
                                  description: Name is the step's.
                                  type: string
                              required:
                              - count
                              - name
                              type: object
                            type: array
                        required:
                        - clusters
                        - count
                        - kind
                        - message
                        type: object
                      type: array
                    groups:
                      description: Groups are the changes, those of the most apps
                        first.
                      items:
                        description: ChangeGroup is the changes that are the same
                          for some apps.
                        properties:
                          apps:
                            description: Apps names the first of them.
                            items:
                              type: string
                            type: array
                          clusters:
                            description: Clusters is how many clusters they are on.
                            format: int32
                            type: integer
                          count:
                            description: Count is how many apps.
                            format: int32
                            type: integer
                          objects:
                            description: Objects are those that change.
                            items:
                              description: ObjectChange is how one object changes.
                              properties:
                                change:
                                  description: Change is Added, Changed or Removed.
                                  type: string
                                diff:
                                  description: Diff holds the path of each field that
                                    changes, followed by lines that begin with "-
                                    ", "+ " or two spaces.
                                  type: string
                                kind:
                                  description: Kind is the object's kind.
                                  type: string
                                name:
                                  description: Name is the object's name.
                                  type: string
                                namespace:
                                  description: Namespace is empty for a cluster-scoped
                                    object.
                                  type: string
                                note:
                                  description: Note says what becomes of the object,
                                    where Change does not.
                                  type: string
                              required:
                              - change
                              - diff
                              - kind
                              - name
                              - namespace
                              type: object
                            type: array
                          steps:
                            description: Steps counts them by step, in the order of
                              the steps.
                            items:
                              description: StepCount is a number of apps in one step.
                              properties:
                                count:
                                  description: Count is how many apps.
                                  format: int32
                                  type: integer
                                name:
                                  description: Name is the step's.
                                  type: string
                              required:
                              - count
                              - name
                              type: object
                            type: array
                        required:
                        - clusters
                        - count
                        - objects
                        type: object
                      type: array
                    notes:
                      description: Notes tell of what could not be compared, and of
                        what will not follow by itself.
                      items:
                        type: string
                      type: array
                    omitted:
                      description: Omitted counts the dangers, groups, objects and
                        notes that were left out for size.
                      format: int32
                      type: integer
                    release:
                      description: Release is the one that the step would get.
                      type: string
                    step:
                      description: Step is the step's name.
                      type: string
                  required:
                  - apps
                  - release
                  - step
                  type: object
                type: array
              epoch:
                description: Epoch grows by one with every claim.
                format: int64
                type: integer
              history:
                description: History lists the stored releases, oldest first.
                items:
                  description: ReleaseRecord is one release in a set's history.
                  properties:
                    commit:
                      description: Commit is the one that brought the release. It
                        is absent if the set reads no Git repository.
                      properties:
                        author:
                          description: Author is the name that the commit gives for
                            its author.
                          type: string
                        compareURL:
                          description: CompareURL is the host's page of all that has
                            changed since the release before.
                          type: string
                        repoURL:
                          description: RepoURL is the repository.
                          type: string
                        revision:
                          description: Revision is the commit's hash.
                          type: string
                        subject:
                          description: Subject is the first line of its message.
                          type: string
                        time:
                          description: Time is when it was committed.
                          format: date-time
                          type: string
                      required:
                      - repoURL
                      - revision
                      type: object
                    completedAt:
                      description: CompletedAt is when every step had first proved
                        the release. Only such a one can be rolled back to.
                      format: date-time
                      type: string
                    createdAt:
                      description: CreatedAt is when the release was made.
                      format: date-time
                      type: string
                    images:
                      description: Images holds at most 10 of the images that differ
                        from those of the release before.
                      items:
                        description: ImageChange is a container image that takes the
                          place of another.
                        properties:
                          from:
                            description: From is empty for an image that is new.
                            type: string
                          to:
                            description: To is empty for an image that is no longer
                              used.
                            type: string
                        type: object
                      type: array
                    moreImages:
                      description: MoreImages says that Images may be incomplete.
                      type: boolean
                    name:
                      description: Name is the release, such as r7-3fa9c.
                      type: string
                    outcome:
                      description: Outcome is Completed, Superseded, Aborted or RolledBack.
                        It is empty until the rollout ends.
                      type: string
                    revisions:
                      description: Revisions holds at most 5 of the release's revisions.
                      items:
                        type: string
                      type: array
                  required:
                  - createdAt
                  - name
                  type: object
                type: array
              incarnation:
                description: Incarnation is the life of the owner's Lease in which
                  it made the claim.
                type: string
              latestRelease:
                description: LatestRelease is the newest. It differs from Release
                  after a rollback, and while an older rollout finishes.
                type: string
              notifications:
                description: Notifications lists the last events of the rollouts,
                  oldest first, and who has been told of them.
                items:
                  description: Notification is one event of a rollout. It is stored
                    before it is sent.
                  properties:
                    at:
                      description: At is when it happened.
                      format: date-time
                      type: string
                    deliveries:
                      description: Deliveries says how far it has got with each receiver.
                      items:
                        description: Delivery is a notification's way to one receiver.
                        properties:
                          problem:
                            description: Problem is why the last attempt failed, if
                              it did.
                            type: string
                          receiver:
                            description: Receiver names a Secret in the set's namespace.
                            type: string
                          state:
                            description: State is Pending, Delivered or Failed.
                            type: string
                        required:
                        - receiver
                        - state
                        type: object
                      type: array
                    event:
                      description: Event is what happened, such as Started, Completed
                        or Failed.
                      type: string
                    id:
                      description: ID is the same in every attempt to send it, by
                        any replica.
                      type: string
                    message:
                      description: Message is the text that is sent.
                      type: string
                    release:
                      description: Release is empty if the failure is that the set
                        gives none.
                      type: string
                    revisions:
                      description: Revisions holds at most 20 of the release's, for
                        as long as a delivery is pending.
                      items:
                        description: ResolvedRevision is what a branch, tag or version
                          range stood for.
                        properties:
                          chart:
                            description: Chart is the source's chart, if it names
                              one.
                            type: string
                          repoURL:
                            description: RepoURL is the source's repository.
                            type: string
                          revision:
                            description: Revision is the commit, digest or version
                              that it stood for.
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
                    rolledBackTo:
                      description: RolledBackTo is the release that the apps returned
                        to.
                      type: string
                    step:
                      description: Step is the step that the event is about.
                      type: string
                  required:
                  - at
                  - event
                  - id
                  type: object
                type: array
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
                description: OnResume says, while apps are suspended, what the rollout
                  would do if none were.
                properties:
                  deletes:
                    description: Deletes names at most 100 of the apps that would
                      be deleted at once.
                    items:
                      type: string
                    type: array
                  deleting:
                    description: Deleting counts those apps.
                    format: int32
                    type: integer
                  later:
                    description: Later counts the apps that the release changes after
                      that, as their steps open.
                    format: int32
                    type: integer
                  release:
                    description: Release is the one that would be rolled out.
                    type: string
                  starting:
                    description: Starting counts those apps.
                    format: int32
                    type: integer
                  starts:
                    description: Starts names at most 100 of the apps that would take
                      it at once.
                    items:
                      type: string
                    type: array
                  waitingFor:
                    description: WaitingFor says what would hold the rollout, if it
                      would start and delete nothing.
                    type: string
                required:
                - release
                type: object
              owner:
                description: Owner is the replica's ID, or empty.
                type: string
              parent:
                description: Parent is the app that applies the set, if one does.
                properties:
                  app:
                    description: App is the parent, as NAMESPACE/NAME.
                    type: string
                  operation:
                    description: Operation is the number of the parent's last operation
                      that is known to have reached the child.
                    format: int64
                    type: integer
                  pending:
                    description: Pending holds the revisions that the parent has read,
                      and has yet to apply to the child.
                    items:
                      type: string
                    type: array
                  reason:
                    description: Reason says why there are pending revisions. It is
                      that of the Ready condition of the parent, or of an app above
                      it.
                    type: string
                  released:
                    description: Released holds the parent's own revisions, while
                      its set has read later ones that change nothing for it.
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
                  revisions:
                    description: Revisions are those at which the child reads the
                      branches that the parent follows.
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
                required:
                - app
                type: object
              paused:
                description: Paused holds every release until someone resumes.
                properties:
                  at:
                    description: At is when.
                    format: date-time
                    type: string
                  reason:
                    description: Reason is why.
                    type: string
                  user:
                    description: User is who decided it. It is empty when flotilla
                      did.
                    type: string
                required:
                - at
                type: object
              phase:
                description: Phase is Progressing, Blocked, Completed, RollingBack,
                  RolledBack or Error.
                type: string
              pins:
                description: Pins are the hotfixes in effect, oldest first. The newest
                  that selects a cluster holds.
                items:
                  description: Pin keeps the apps of some clusters on one revision,
                    outside the rollout.
                  properties:
                    apps:
                      description: Apps names at most 20 of the pinned apps.
                      items:
                        type: string
                      type: array
                    at:
                      description: At is when.
                      format: date-time
                      type: string
                    chart:
                      description: Chart is the source's chart, if it names one.
                      type: string
                    clusters:
                      description: Clusters is a label selector.
                      type: string
                    count:
                      description: Count is how many apps are pinned.
                      format: int32
                      type: integer
                    name:
                      description: Name identifies the pin.
                      type: string
                    reason:
                      description: Reason is why.
                      type: string
                    repoURL:
                      description: RepoURL is the source's repository.
                      type: string
                    revision:
                      description: Revision is the commit, digest or version that
                        it stood for.
                      type: string
                    targetRevision:
                      description: TargetRevision is the branch, tag or version range
                        that was asked for.
                      type: string
                    user:
                      description: User is who decided it. It is empty when flotilla
                        did.
                      type: string
                  required:
                  - at
                  - clusters
                  - name
                  - repoURL
                  - revision
                  type: object
                type: array
              predecessors:
                description: Predecessors are the other sets that have, or had, apps
                  which this one generates, at most 10 of them.
                items:
                  description: Predecessor is another set that has, or had, apps which
                    a set generates.
                  properties:
                    apps:
                      description: Apps names at most 20 of them.
                      items:
                        type: string
                      type: array
                    count:
                      description: Count is how many of those apps it still has. At
                        0, all have been taken over.
                      format: int32
                      type: integer
                    name:
                      description: Name is the other set.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              proved:
                description: Proved counts the apps that prove the release now.
                format: int32
                type: integer
              release:
                description: Release is the one that is being rolled out, or is complete.
                type: string
              removal:
                description: Removal is there while apps are leaving the set. Each
                  step lists its own.
                properties:
                  id:
                    description: ID changes whenever another app is to be deleted.
                      An approval may name it.
                    type: string
                  roster:
                    description: Roster stands for the apps that remain.
                    type: string
                  since:
                    description: Since is when ID last changed.
                    format: date-time
                    type: string
                required:
                - id
                - since
                type: object
              revisions:
                description: |-
                  Revisions is what the sources last resolved to, at most 20 of them. They are newer than the
                  release's own after commits that changed nothing that the apps read.
                items:
                  description: ResolvedRevision is what a branch, tag or version range
                    stood for.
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
                      description: TargetRevision is the branch, tag or version range
                        that was asked for.
                      type: string
                  required:
                  - repoURL
                  - revision
                  type: object
                type: array
              rollback:
                description: Rollback is the return to an earlier release that is
                  in effect.
                properties:
                  at:
                    description: At is when.
                    format: date-time
                    type: string
                  from:
                    description: From was the newest release at the time. It is not
                      tried again until someone retries it.
                    type: string
                  reason:
                    description: Reason is why.
                    type: string
                  user:
                    description: User is who decided it. It is empty when flotilla
                      did.
                    type: string
                required:
                - at
                - from
                type: object
              steps:
                description: Steps is the progress of each step, in order.
                items:
                  description: StepStatus is one step's progress, and what the rollout
                    must remember of it.
                  properties:
                    analysis:
                      description: Analysis counts the measurements of each check.
                      items:
                        description: CheckStatus counts a check's measurements.
                        properties:
                          failed:
                            description: Failed counts the measurements that failed.
                            format: int32
                            type: integer
                          measuredAt:
                            description: MeasuredAt is when the last measurement was
                              taken.
                            format: date-time
                            type: string
                          name:
                            description: Name is the check's name.
                            type: string
                          passed:
                            description: Passed counts the measurements that passed.
                            format: int32
                            type: integer
                          problem:
                            description: Problem is why the last measurement failed,
                              if it did.
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    approved:
                      description: Approved says who approved the step's content.
                        It stands until that content changes.
                      properties:
                        at:
                          description: At is when.
                          format: date-time
                          type: string
                        partial:
                          description: |-
                            Partial says that something has come since which needs another approval: a deletion, or a
                            change in a later step that this approval guards. The step's own apps go on.
                          type: boolean
                        reason:
                          description: Reason is why.
                          type: string
                        release:
                          description: Release is the one that was approved.
                          type: string
                        user:
                          description: User is who decided it. It is empty when flotilla
                            did.
                          type: string
                      required:
                      - at
                      type: object
                    apps:
                      description: Apps counts the apps that the step selects.
                      format: int32
                      type: integer
                    changedIn:
                      description: ChangedIn is the release that last changed the
                        step's content, which is what its apps would get.
                      type: string
                    completedRelease:
                      description: CompletedRelease is the last release that the step
                        proved. A cluster that joins gets it.
                      type: string
                    failed:
                      description: Failed counts the apps that have failed.
                      format: int32
                      type: integer
                    failure:
                      description: Failure is a timeout or a failed analysis. It stays
                        until a retry, or until the step's content changes.
                      type: string
                    group:
                      description: Group is the value of the groupBy label whose apps
                        are moving.
                      type: string
                    hadApps:
                      description: HadApps makes the step hold the rollout if it loses
                        all its apps.
                      type: boolean
                    healthySince:
                      description: HealthySince is when the soak began.
                      format: date-time
                      type: string
                    keptBack:
                      description: KeptBack keeps content that was rolled back or
                        aborted out of the step.
                      properties:
                        aborted:
                          description: Aborted says that the release was aborted.
                            Otherwise it was rolled back.
                          type: boolean
                        at:
                          description: At is when.
                          format: date-time
                          type: string
                        reason:
                          description: Reason is why.
                          type: string
                        release:
                          description: Release holds the content.
                          type: string
                        user:
                          description: User is who decided it. It is empty when flotilla
                            did.
                          type: string
                      required:
                      - at
                      - release
                      type: object
                    leaving:
                      description: Leaving counts the step's apps that the set no
                        longer holds, until they are gone.
                      format: int32
                      type: integer
                    leavingApps:
                      description: LeavingApps names at most 20 of them.
                      items:
                        type: string
                      type: array
                    name:
                      description: Name is the step's name, or else its number, counted
                        from 1.
                      type: string
                    phase:
                      description: Phase is where the step stands with the set's release.
                      type: string
                    proved:
                      description: Proved counts the apps that prove the release now.
                      format: int32
                      type: integer
                    renderers:
                      description: Renderers are the builds of flotilla under which
                        the step has proved its content.
                      items:
                        type: string
                      type: array
                    sameIn:
                      description: SameIn names at most 10 earlier releases that an
                        approval of the step may name, because they give it the same.
                      items:
                        type: string
                      type: array
                    selector:
                      description: Selector is the step's selector as text. What is
                        remembered of a step follows its selector.
                      type: string
                    skipped:
                      description: Skipped says who skipped the step.
                      properties:
                        at:
                          description: At is when.
                          format: date-time
                          type: string
                        reason:
                          description: Reason is why.
                          type: string
                        user:
                          description: User is who decided it. It is empty when flotilla
                            did.
                          type: string
                      required:
                      - at
                      type: object
                    spared:
                      description: Spared says that the rollback leaves the step alone,
                        because its content came with another release than what failed.
                      type: boolean
                    startedAt:
                      description: StartedAt is when the step's timeout began to run.
                      format: date-time
                      type: string
                    unchanged:
                      description: Unchanged says that the step had passed with this
                        content before the release began.
                      type: boolean
                    updated:
                      description: Updated counts the apps that have what the release
                        gives them.
                      format: int32
                      type: integer
                    verified:
                      description: Verified says that soak and analysis have passed
                        for what the step's apps now run.
                      type: boolean
                    waived:
                      description: Waived names apps that maxFailures excuses, at
                        most 10 of them.
                      items:
                        type: string
                      type: array
                  required:
                  - apps
                  - name
                  - phase
                  - proved
                  - updated
                  type: object
                type: array
              suspensions:
                description: Suspensions lists the last 20 suspensions of the set
                  or of the fleet, oldest first.
                items:
                  description: SuspensionRecord is a FleetSuspension that has held
                    all of a set.
                  properties:
                    at:
                      description: At is when.
                      format: date-time
                      type: string
                    endedAt:
                      description: EndedAt is when it was deleted, or expired.
                      format: date-time
                      type: string
                    lifted:
                      description: Lifted says who deleted it, if an Unsuspend action
                        has told.
                      properties:
                        at:
                          description: At is when.
                          format: date-time
                          type: string
                        reason:
                          description: Reason is why.
                          type: string
                        user:
                          description: User is who decided it. It is empty when flotilla
                            did.
                          type: string
                      required:
                      - at
                      type: object
                    own:
                      description: Own says that it names the set. Otherwise it is
                        the fleet's.
                      type: boolean
                    reason:
                      description: Reason is why.
                      type: string
                    uid:
                      description: UID is the object's.
                      type: string
                    until:
                      description: Until is when it was to end by itself.
                      format: date-time
                      type: string
                    user:
                      description: User is who decided it. It is empty when flotilla
                        did.
                      type: string
                  required:
                  - at
                  - uid
                  type: object
                type: array
              unchangedApps:
                description: UnchangedApps tells which apps name another release,
                  and have all that Release gives them. It is a cascade of Bloom filters
                  over their names.
                items:
                  format: byte
                  type: string
                type: array
              waitingFor:
                description: WaitingFor is the one thing that the rollout waits for.
                properties:
                  app:
                    description: App is the app that holds the step, if one does.
                    type: string
                  interrupted:
                    description: Interrupted is the wait that a pause, an action or
                      an error has taken the place of. If it comes back, its time
                      goes on.
                    properties:
                      app:
                        description: App is the app that held the step, if one did.
                        type: string
                      reason:
                        description: Reason is the kind of wait, in one word.
                        type: string
                      since:
                        description: Since is when the wait began.
                        format: date-time
                        type: string
                      step:
                        description: Step is the step that held the rollout.
                        type: string
                    required:
                    - reason
                    - since
                    type: object
                  message:
                    description: Message says what is waited for.
                    type: string
                  reason:
                    description: Reason is the kind of wait, in one word.
                    type: string
                  since:
                    description: Since is when the wait began.
                    format: date-time
                    type: string
                  step:
                    description: Step is the step that holds the rollout.
                    type: string
                required:
                - message
                - reason
                - since
                type: object
              weight:
                description: Weight is the cost of the set's apps, in coarse buckets.
                  Sets are shared among replicas by it.
                format: int32
                type: integer
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a FleetSet's name is a label value, so it has at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
