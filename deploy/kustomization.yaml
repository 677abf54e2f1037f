# weft secrets deploy/secrets && kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [kubernetes/nats.yaml, kubernetes/stores.yaml, kubernetes/weft.yaml]

# Build deploy/Dockerfile, push it to your registry, and name it here.
images:
  - {name: weft, newName: weft, newTag: dev}

configMapGenerator:
  - {name: weft, files: [weft.yaml]}
  - {name: nats, files: [nats/cluster.conf, nats/accounts.conf]}
secretGenerator:
  - {name: weft, envs: [secrets/weft.env]}
  - {name: nats, envs: [secrets/nats.env]}
  - {name: master-key, files: [secrets/master.key]}
