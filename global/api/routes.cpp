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
      {"GET", "/healthz", handlers::show_health, ApiAccess::kPublic},
      {"GET", "/metrics", handlers::show_metrics},
      {"GET", "/v1/status", handlers::show_status},
      {"GET", "/v1/load", handlers::show_load},
      {"GET", "/v1/jobs", handlers::list_jobs},
      {"POST", "/v1/jobs", handlers::submit_job},
      {"POST", "/v1/batches", handlers::submit_batch},
      {"POST", "/v1/cancellations", handlers::cancel_jobs},
      {"POST", "/v1/jobs/{id}/cancel", handlers::cancel_job},
      {"GET", "/v1/jobs/{id}/explanation", handlers::explain_job},
      {"GET", "/v1/jobs/{id}/logs", handlers::list_logs},
      {"GET", "/v1/jobs/{id}/logs/{stream}", handlers::read_log},
      {"GET", "/v1/jobs/{id}", handlers::show_job},
      {"GET", "/v1/clusters", handlers::list_clusters},
      {"POST", "/v1/clusters/{name}/drain", handlers::drain_cluster},
      {"POST", "/v1/clusters/{name}/evict", handlers::evict_cluster},
      {"POST", "/v1/clusters/{name}/resume", handlers::resume_cluster},
      {"PUT", "/v1/models/{name}", handlers::put_model},
  });
  return kRoutes;
}

namespace {

constexpr std::string_view kHtml = "text/html; charset=utf-8";
constexpr std::string_view kCss = "text/css";
constexpr std::string_view kJavaScript = "text/javascript; charset=utf-8";
constexpr std::string_view kJson = "application/json";

template <std::string_view (*Text)(), const std::string_view& Type>
HttpResponse embedded_file(const ApiContext& /*context*/, const HttpRequest& /*request*/) {
  return {200, std::string(Text()), std::string(Type)};
}

}  // namespace

std::span<const ApiRoute> file_routes() {
  static constexpr auto kRoutes = std::to_array<ApiRoute>({
      {"GET", "/", embedded_file<dashboard_page, kHtml>, ApiAccess::kPublic},
      {"GET", "/dashboard.css", embedded_file<dashboard_style, kCss>, ApiAccess::kPublic},
      {"GET", "/dashboard.js", embedded_file<dashboard_script, kJavaScript>, ApiAccess::kPublic},
      {"GET", "/chart.js", embedded_file<chart_library, kJavaScript>, ApiAccess::kPublic},
      {"GET", "/openapi.json", embedded_file<openapi_text, kJson>, ApiAccess::kPublic},
  });
  return kRoutes;
}

}  // namespace fedsched
