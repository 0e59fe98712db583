#include "global/api/routes.hpp"

#include <array>

#include "global/api/handlers.hpp"

namespace fedsched {

// Embedded by the build.
std::string_view dashboard_page();
std::string_view dashboard_style();
std::string_view dashboard_script();
std::string_view chart_library();
std::string_view openapi_text();

std::span<const ApiRoute> api_routes() {
  // The first match wins, and a path's last parameter may hold slashes. So /v1/jobs/{id} follows its
  // subpaths.
  static constexpr auto kRoutes = std::to_array<ApiRoute>({
      {"GET", "/healthz", handlers::show_health, kPublic},
      {"GET", "/metrics", handlers::show_metrics, Role::kViewer},
      {"GET", "/v1/status", handlers::show_status, Role::kViewer},
      {"GET", "/v1/load", handlers::show_load, Role::kViewer},
      {"GET", "/v1/usage", handlers::show_usage, Role::kViewer},
      {"GET", "/v1/waits", handlers::list_waits, Role::kViewer},
      {"GET", "/v1/jobs", handlers::list_jobs, Role::kViewer},
      {"POST", "/v1/jobs", handlers::submit_job, Role::kUser, "submit"},
      {"POST", "/v1/batches", handlers::submit_batch, Role::kUser, "submit"},
      {"POST", "/v1/cancellations", handlers::cancel_jobs, Role::kUser, "cancel"},
      {"POST", "/v1/prunings", handlers::prune_jobs, Role::kAdmin, "prune"},
      {"POST", "/v1/jobs/{id}/cancel", handlers::cancel_job, Role::kUser, "cancel"},
      {"GET", "/v1/jobs/{id}/explanation", handlers::explain_job, Role::kViewer},
      {"GET", "/v1/jobs/{id}/logs", handlers::list_logs, Role::kViewer},
      {"GET", "/v1/jobs/{id}/logs/{stream}", handlers::read_log, Role::kViewer},
      {"GET", "/v1/jobs/{id}", handlers::show_job, Role::kViewer},
      {"GET", "/v1/clusters", handlers::list_clusters, Role::kViewer},
      {"POST", "/v1/clusters/{name}/drain", handlers::drain_cluster, Role::kAdmin, "cluster_drain"},
      {"POST", "/v1/clusters/{name}/evict", handlers::evict_cluster, Role::kAdmin, "cluster_evict"},
      {"POST", "/v1/clusters/{name}/resume", handlers::resume_cluster, Role::kAdmin, "cluster_resume"},
      {"POST", "/v1/clusters/{name}/remove", handlers::remove_cluster, Role::kAdmin, "cluster_remove"},
      {"GET", "/v1/queues/{name}", handlers::show_queue, Role::kViewer},
      {"PUT", "/v1/rules", handlers::put_rules, Role::kAdmin, "reload_rules"},
      {"PUT", "/v1/models/{name}", handlers::put_model, Role::kAdmin, "reload_model"},
      {"GET", "/v1/identity", handlers::show_caller, Role::kViewer},
      {"GET", "/v1/tokens", handlers::list_tokens, Role::kAdmin},
      {"POST", "/v1/tokens", handlers::create_token, Role::kAdmin, "token_create"},
      {"POST", "/v1/tokens/{name}/revoke", handlers::revoke_token, Role::kAdmin, "token_revoke"},
  });
  return kRoutes;
}

namespace {

constexpr std::string_view kHtml = "text/html; charset=utf-8";
constexpr std::string_view kCss = "text/css";
constexpr std::string_view kJavaScript = "text/javascript; charset=utf-8";
constexpr std::string_view kJson = "application/json";

template <std::string_view (*Text)(), const std::string_view& Type>
HttpResponse embedded_file(ApiCall& /*call*/) {
  return {200, std::string(Text()), std::string(Type)};
}

}  // namespace

std::span<const ApiRoute> file_routes() {
  static constexpr auto kRoutes = std::to_array<ApiRoute>({
      {"GET", "/", embedded_file<dashboard_page, kHtml>, kPublic},
      {"GET", "/dashboard.css", embedded_file<dashboard_style, kCss>, kPublic},
      {"GET", "/dashboard.js", embedded_file<dashboard_script, kJavaScript>, kPublic},
      {"GET", "/chart.js", embedded_file<chart_library, kJavaScript>, kPublic},
      {"GET", "/openapi.json", embedded_file<openapi_text, kJson>, kPublic},
  });
  return kRoutes;
}

}  // namespace fedsched
