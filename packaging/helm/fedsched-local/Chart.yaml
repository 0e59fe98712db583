apiVersion: v2
name: fedsched-local
description: fedsched's local agent, which runs jobs as pods of this cluster
type: application
version: 0.1.0
appVersion: "0.1.0"
