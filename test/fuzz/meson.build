executable('campaign', 'campaign.cpp', dependencies: support_dep, build_by_default: false)
