#pragma once

// Slow to compile: include it from .ipp files only.

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "tourney/arms/knob_features.hpp"
#include "tourney/arms/trends.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

/// Regression on configs, with a rational quadratic kernel over weighted features. A few dozen
/// results cannot pin the weights down, and their best fit is overconfident. So they are drawn from
/// their posterior, by a Metropolis chain that moves on with every fit.
class gaussian_process {
 public:
  struct prediction {
    Eigen::ArrayXf mean;
    Eigen::ArrayXf deviation;
  };

  gaussian_process(search_space const& space, process_settings const& settings)
      : settings_(settings),
        features_(features_of(space, settings.weights)),

        noise_(settings.noise) {
    for (auto const& feature : features_) weights_.push_back(feature.typical_weight);
  }

  /// `scores` should have a mean of 0 and a variance of about 1.
  void fit(std::span<point const> configs, Eigen::VectorXf const& scores,
           std::vector<score_trend> trends, random_stream& random) {
    trends_ = std::move(trends);
    configs_.assign(configs.begin(), configs.end());
    known_ = encode(configs);
    residuals_ = scores - known_.expected;
    offset_ = residuals_.mean();
    residuals_.array() -= offset_;
    trend_covariance_ = trend_covariance(known_);
    Eigen::MatrixXf distances = distances_to_known(known_);
    posterior_ = condition(distances, noise_);
    for (int step = 0; step < settings_.sampler_steps; ++step) resample_one(distances, random);
  }

  /// Until the next fit, these are known to score their predicted means, which it gives. No mean
  /// changes, but the doubt near them shrinks.
  Eigen::ArrayXf believe(std::span<point const> configs) {
    Eigen::ArrayXf means = predict(configs).mean;
    configs_.insert(configs_.end(), configs.begin(), configs.end());
    known_ = encode(configs_);
    residuals_.conservativeResize(known_.expected.size());
    residuals_.tail(means.size()) = means - offset_ - known_.expected.tail(means.size()).array();
    trend_covariance_ = trend_covariance(known_);
    float const variance = posterior_.variance;
    posterior_ = condition(distances_to_known(known_), noise_);
    posterior_.variance = variance;
    return means;
  }

  [[nodiscard]] prediction predict(std::span<point const> configs) const {
    points const asked = encode(configs);
    Eigen::MatrixXf cross = correlation(distances_to_known(asked)) + trend_covariance(asked);
    posterior_.factor.matrixU().solveInPlace<Eigen::OnTheRight>(cross);
    Eigen::ArrayXf const unexplained =
        1 + (asked.loadings.rowwise().squaredNorm() - cross.rowwise().squaredNorm()).array();
    return {(asked.expected + cross.lazyProduct(posterior_.whitened)).array() + offset_,
            (unexplained.max(1e-6F) * posterior_.variance).sqrt()};
  }

 private:
  /// Configs as rows.
  struct points {
    Eigen::MatrixXf coordinates;  ///< A column per feature.
    Eigen::MatrixXf loadings;     ///< A column per trend, scaled by its doubt; one for the mean.
    Eigen::VectorXf expected;     ///< The score that the trends predict.
  };

  struct posterior {
    Eigen::LLT<Eigen::MatrixXf> factor;
    Eigen::VectorXf whitened;
    float variance = 1;
    float log_evidence = 0;
  };

  [[nodiscard]] points encode(std::span<point const> configs) const {
    auto const rows = std::ssize(configs);
    points made{Eigen::MatrixXf(rows, std::ssize(features_)),
                Eigen::MatrixXf::Ones(rows, std::ssize(trends_) + 1), Eigen::VectorXf::Zero(rows)};
    for (Eigen::Index row = 0; row < rows; ++row) {
      auto const& levels = configs[row];
      for (Eigen::Index at = 0; at < std::ssize(features_); ++at) {
        made.coordinates(row, at) = features_[at].of(levels);
      }
      for (Eigen::Index at = 0; at < std::ssize(trends_); ++at) {
        float const sum = trends_[at].of(levels);
        made.expected[row] += trends_[at].slope.mean * sum;
        made.loadings(row, at) = trends_[at].slope.deviation * sum;
      }
    }
    return made;
  }

  void add_distance(Eigen::MatrixXf& distances, points const& from, Eigen::Index feature,
                    float weight) const {
    for (Eigen::Index to = 0; to < distances.cols(); ++to) {
      float const there = known_.coordinates(to, feature);
      distances.col(to).array() +=
          weight * (from.coordinates.col(feature).array() - there).square().min(1.0F);
    }
  }

  [[nodiscard]] Eigen::MatrixXf distances_to_known(points const& from) const {
    Eigen::MatrixXf distances = Eigen::MatrixXf::Zero(from.expected.size(), residuals_.size());
    for (Eigen::Index at = 0; at < std::ssize(features_); ++at) {
      add_distance(distances, from, at, weights_[at]);
    }
    return distances;
  }

  static Eigen::MatrixXf correlation(Eigen::MatrixXf const& distances) {
    return (1 + distances.array()).inverse();
  }

  [[nodiscard]] Eigen::MatrixXf trend_covariance(points const& from) const {
    return from.loadings * known_.loadings.transpose();
  }

  /// The overall variance is integrated out, under an inverse gamma prior.
  [[nodiscard]] posterior condition(Eigen::MatrixXf const& distances, float noise) const {
    constexpr float jitter = 1e-3F;  // Keeps the matrix positive definite in single precision.
    Eigen::MatrixXf covariance = correlation(distances) + trend_covariance_;
    covariance.diagonal().array() += noise + jitter;
    posterior made{Eigen::LLT<Eigen::MatrixXf>(covariance), {}};
    made.whitened = made.factor.matrixL().solve(residuals_);
    auto const imagined = static_cast<float>(settings_.prior_configs);
    float const count = static_cast<float>(residuals_.size()) + imagined;
    made.variance = (made.whitened.squaredNorm() + imagined) / count;
    made.log_evidence = -count / 2 * std::log(made.variance);
    for (float const pivot : made.factor.matrixLLT().diagonal())
      made.log_evidence -= std::log(pivot);
    return made;
  }

  /// Proposes one weight, or the noise, from its log-normal prior.
  void resample_one(Eigen::MatrixXf& distances, random_stream& random) {
    double const radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    auto const factor = static_cast<float>(std::exp(
        settings_.weight_spread * radius * std::cos(2 * std::numbers::pi * random.uniform())));
    std::size_t const at = random.below(features_.size() + 1);
    bool const is_noise = at == features_.size();
    float& current = is_noise ? noise_ : weights_[at];
    float const proposed = factor * (is_noise ? settings_.noise : features_[at].typical_weight);
    Eigen::MatrixXf moved = distances;
    if (!is_noise) add_distance(moved, known_, static_cast<Eigen::Index>(at), proposed - current);
    posterior candidate = condition(moved, is_noise ? proposed : noise_);
    if (random.uniform() < std::exp(candidate.log_evidence - posterior_.log_evidence)) {
      current = proposed;
      distances = std::move(moved);
      posterior_ = std::move(candidate);
    }
  }

  process_settings settings_;
  std::vector<knob_feature> features_;
  std::vector<score_trend> trends_;
  std::vector<float> weights_;
  float noise_;

  std::vector<point> configs_;
  points known_;
  Eigen::VectorXf residuals_;
  float offset_ = 0;
  Eigen::MatrixXf trend_covariance_;
  posterior posterior_;
};

}  // namespace tourney::detail
