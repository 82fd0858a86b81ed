# Runs the agent of an image built from probe.Dockerfile, and keeps its code out of the pod's spec.
spec:
  containers:
    - name: probe
      command: null
      env: [{ name: DNSTRIAGE_AGENT, value: null }]
