apiVersion: v2
name: fedsched-global
description: fedsched's global agent, with its API, dashboard and hub
type: application
version: 0.1.0
appVersion: "0.1.0"
