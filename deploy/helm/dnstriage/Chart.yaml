apiVersion: v2
name: dnstriage
description: Find out whether Kubernetes DNS is broken, where, and why.
type: application
version: 0.1.0
appVersion: 0.1.0
